package xmlread

import (
	"fmt"
	"strings"
	"testing"

	"github.com/raster/raster/model/internal/budget"
)

const (
	firstNamespace Namespaces = 1 << iota
	secondNamespace
)

func newTestReader(t *testing.T, document string) *Reader {
	return NewReader(strings.NewReader(document), budget.New(t.Context(), 0, nil).NewAllocator(), func(uri string) Namespaces {
		return map[string]Namespaces{"first": firstNamespace, "second": secondNamespace}[uri]
	})
}

// formatElements returns the elements of firstNamespace, with their attributes and children.
func formatElements(r *Reader) (s string) {
	for name := range r.Children(firstNamespace) {
		s += fmt.Sprintf("%s%s%s", name, r.Attributes, r.ReadPrefixedValue(secondNamespace, "x"))
		switch string(name) {
		case "skipped":
		case "text":
			s += r.ReadText(8)
		default:
			s += "(" + formatElements(r) + ")"
		}
	}
	return s
}

func TestWindowEndsAtEveryByte(t *testing.T) {
	const document = `<?xml version="1.0"?><a p:x="1>" y='&#50;'><!-- <b> --><c/>text<skipped><d/><e></e></skipped><![CDATA[<f>]]><g z="" /></a>`
	for shift := range len(document) + 2 {
		r := newTestReader(t, strings.Repeat("<!---->\n", initialWindowSize/8-20)+strings.Repeat(" ", 160-shift)+document)
		if actual, expected := formatElements(r), "a[{y 2}]1>(c[]()skipped[]g[{z }]())"; actual != expected || r.Err() != nil {
			t.Fatalf("shift %d: actual %s, error %v; expected %s", shift, actual, r.Err(), expected)
		}
	}
}

func TestNamespacesAndText(t *testing.T) {
	for document, expected := range map[string]string{
		`<a xmlns="first" xmlns:v="other"><v:b><c/></v:b><d v:x="1" x="2"/></a>`:          "a[](d[{x 2}]())",
		`<q:a xmlns:q="first" xmlns="other"><b/><q:c/></q:a>`:                             "a[](c[]())",
		`<a xmlns="first"><b xmlns="other"/><c/><d xmlns="second"></d><e/></a>`:           "a[](c[]()e[]())",
		`<a xmlns:v="second"><b v:x="1" xmlns:v="other"/><c v:x="&lt;2"/></a>`:            "a[](b[]()c[]<2())",
		`<a xmlns="misspelled" xmlns:x="second"><b/><undeclared:c/></a>`:                  "a[](b[]()c[]())",
		`<a><text> &#84;r<![CDATA[u]]> </text><text/><text>0123456789<b/></text><c/></a>`: "a[](text[]Trutext[]text[]01234567c[]())",
	} {
		r := newTestReader(t, document)
		if actual := formatElements(r); actual != expected || r.Err() != nil {
			t.Errorf("%s: actual %s, error %v; expected %s", document, actual, r.Err(), expected)
		}
	}
}

// FuzzSimpleTag checks that the fast path agrees with the lexer, to which a tab forces a fallback.
func FuzzSimpleTag(f *testing.F) {
	for _, attributes := range []string{``, ` x="1" y="" `, `  x="a/>b"  y='2'`, ` x="&#49;" xmlns="other"`, ` x="1"y="2"`, " x=\"1\n2\"", ` x= "1" y`} {
		f.Add(attributes)
	}
	f.Fuzz(func(t *testing.T, attributes string) {
		if attributes != "" && attributes[0] != ' ' {
			attributes = " " + attributes
		}
		actual, expected := formatElements(newTestReader(t, "<a><b"+attributes+"/><c/></a>")), formatElements(newTestReader(t, "<a><b\t"+attributes+"/><c/></a>"))
		if actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	})
}

func TestErrorHasLineNumber(t *testing.T) {
	r := newTestReader(t, "<a>"+strings.Repeat("<b/>\n", 20000)+"<c")
	for range r.Children(firstNamespace) {
	}
	if actual, expected := fmt.Sprint(r.Err()), "line 20001: the XML is truncated"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

package xmlread

import "github.com/raster/raster/model/internal/budget"

// Namespaces is a set of XML namespaces. The caller assigns their bits.
type Namespaces uint16

// AnyNamespace matches every namespace that is not ignored. A name whose prefix is not
// declared matches every set, and so does one in the root element's namespace if the caller
// does not recognize that. Files that omit or misspell their declarations thus load.
const AnyNamespace = ^Namespaces(0)

// A namespaceScope is the namespace declarations of the open elements.
type namespaceScope struct {
	classify     func(uri string) Namespaces
	declarations []declaration // the innermost is last
	depth        int           // of the last declaration, or 0
	byPrefix     map[string]namespace
	unprefixed   Namespaces // of an element name without a prefix
	rootURI      string
}

type namespace struct {
	uri string
	set Namespaces
}

// A declaration records what to restore at the end of the element that declares a prefix.
type declaration struct {
	prefix      string
	depth       int
	shadowed    namespace
	isShadowing bool
	bytes       int64 // reserved for it
}

// LookupPrefix returns the URI that a prefix is bound to, or "" if it is not declared.
func (r *Reader) LookupPrefix(prefix string) string { return r.scope.byPrefix[prefix].uri }

// declarePrefix binds a prefix, which is empty for the default namespace.
func (s *namespaceScope) declarePrefix(allocator *budget.Allocator, prefix, uri string, depth int) {
	const mapEntryBytes = 128
	d := declaration{prefix: prefix, depth: depth, bytes: int64(mapEntryBytes + len(prefix) + len(uri))}
	allocator.Reserve(d.bytes)
	if s.byPrefix == nil {
		s.byPrefix = map[string]namespace{}
	}
	d.shadowed, d.isShadowing = s.byPrefix[prefix]
	s.declarations, s.depth = allocator.Append(s.declarations, d), depth
	s.byPrefix[prefix] = namespace{uri, s.classify(uri)}
	if prefix == "" {
		s.updateUnprefixed()
	}
}

// pop removes the declarations of the innermost element that has any.
func (s *namespaceScope) pop(allocator *budget.Allocator) {
	for depth := s.depth; s.depth == depth && len(s.declarations) > 0; {
		last := len(s.declarations) - 1
		d := s.declarations[last]
		s.declarations[last], s.declarations, s.depth = declaration{}, s.declarations[:last], 0
		allocator.Release(d.bytes)
		if d.isShadowing {
			s.byPrefix[d.prefix] = d.shadowed
		} else {
			delete(s.byPrefix, d.prefix)
		}
		if last > 0 {
			s.depth = s.declarations[last-1].depth
		}
	}
	s.updateUnprefixed()
}

// setRoot records the namespace of the root element, given its full name.
func (s *namespaceScope) setRoot(name []byte) {
	s.rootURI = s.byPrefix[string(name[:max(findColon(name), 0)])].uri
	s.updateUnprefixed()
}

func (s *namespaceScope) updateUnprefixed() { s.unprefixed = s.getSet(s.byPrefix[""]) }

// getSet returns the sets that a name in n matches.
func (s *namespaceScope) getSet(n namespace) Namespaces {
	if n.set == 0 && (n.uri == "" || n.uri == s.rootURI) {
		return AnyNamespace
	}
	return n.set
}

// resolveName returns the namespace and the local part of a full name.
func (s *namespaceScope) resolveName(name []byte) (Namespaces, []byte) {
	colon := findColon(name)
	if colon < 0 {
		return s.unprefixed, name
	}
	return s.getSet(s.byPrefix[string(name[:colon])]), name[colon+1:]
}

// findColon is bytes.IndexByte for a colon. Unlike that, it is inlined, which is faster for
// short names.
func findColon(name []byte) int {
	for i, c := range name {
		if c == ':' {
			return i
		}
	}
	return -1
}

// RootNamespace returns the URI of the root element's namespace, or "" if it has none.
func (r *Reader) RootNamespace() string { return r.scope.rootURI }

package xmlread

// isSimpleNameByte is true for the ASCII letters, the digits and the underscore.
var isSimpleNameByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_" {
		table[c] = true
	}
	return table
}()

// readSimpleTag is a fast path for the elements of a mesh, which are nearly all of a model. It
// reads white space and an empty-element tag of the form <name a="1" b="2"/>, in which no name
// has a prefix. If anything else is next, it consumes nothing and returns false.
func (r *Reader) readSimpleTag() bool {
	text, i := r.window[min(r.input.Offset(), len(r.window)):], 0
	for i < len(text) && (text[i] == ' ' || text[i] == '\n' || text[i] == '\t' || text[i] == '\r') {
		i++
	}
	if i == len(text) || text[i] != '<' {
		return false
	}
	start := i + 1
	i = skipSimpleName(text, start)
	name, attributes := text[start:i], r.Attributes[:0]
	for i+1 < len(text) && len(name) > 0 && len(attributes) <= maxAttributeCount {
		if text[i] == '/' && text[i+1] == '>' {
			r.name, r.Attributes, r.prefixed, r.isEmpty = name, attributes, r.prefixed[:0], true
			r.input.Move(i + 2)
			r.input.Skip()
			return true
		}
		if text[i] != ' ' {
			break
		}
		start = i + 1
		if i = skipSimpleName(text, start); i == start {
			continue
		}
		attributeName := text[start:i]
		if i+1 >= len(text) || text[i] != '=' || text[i+1] != '"' || string(attributeName) == "xmlns" {
			break
		}
		start = i + 2
		for i = start; i < len(text) && text[i] != '"' && text[i] >= ' '; {
			i++
		}
		if i == len(text) || text[i] != '"' {
			break
		}
		attributes = append(attributes, Attribute{attributeName, text[start:i]})
		i++
	}
	return false
}

func skipSimpleName(text []byte, index int) int {
	for index < len(text) && isSimpleNameByte[text[index]] {
		index++
	}
	return index
}

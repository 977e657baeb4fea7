package program

import "github.com/raster/raster/internal/parallel"

// An Entry is a shader of a draw, with its binding.
type Entry[S comparable] struct {
	Shader S
	Binding
	// IgnoresColor says that the shader runs only to find the fragments that it discards.
	IgnoresColor bool
}

// A Table lists the shaders of one draw.
type Table[S comparable] struct {
	Entries []Entry[S]

	binder  Binder[S]
	indices map[S]int32 // of the entries that objects may share
	// isFirstShared is set if Entries[0] is shared. It is not in indices, so that a draw with
	// one shader writes to no map.
	isFirstShared bool
}

// NewTable returns an empty table, whose binding stops when cancellation is triggered.
func NewTable[S comparable](dispatcher Dispatcher[S], cancellation *parallel.Cancellation) Table[S] {
	return Table[S]{binder: Binder[S]{Dispatcher: dispatcher, Cancellation: cancellation}, indices: map[S]int32{}}
}

// Reset empties the table, and drops all references to its shaders.
func (t *Table[S]) Reset() {
	clear(t.Entries)
	clear(t.indices)
	t.Entries, t.binder.depth, t.binder.bindings, t.isFirstShared = t.Entries[:0], 0, nil, false
}

// SetDepthOnly sets [Binder.IsDepthOnly] for the shaders that are added next.
func (t *Table[S]) SetDepthOnly(isDepthOnly bool) { t.binder.IsDepthOnly = isDepthOnly }

// AddShader binds shader and returns its index in Entries. Objects share an entry, and
// therefore batches, unless the shader contains custom code, which receives the object
// index, or reads per-object values.
func (t *Table[S]) AddShader(shader S) (int32, error) {
	if t.binder.Dispatcher.IsBuiltIn(shader) {
		if t.isFirstShared && t.Entries[0].Shader == shader {
			return 0, nil
		}
		if index, ok := t.indices[shader]; ok {
			return index, nil
		}
	}
	binding, err := t.binder.Bind(shader)
	if err != nil {
		return 0, err
	}
	index := t.AddEntry(Entry[S]{Shader: shader, Binding: binding})
	switch {
	case binding.Material.HasCustomShader || binding.Material.PerObject:
	case index == 0:
		t.isFirstShared = true
	default:
		t.indices[shader] = index
	}
	return index, nil
}

// AddEntry appends an entry that is not shared, and returns its index.
func (t *Table[S]) AddEntry(entry Entry[S]) int32 {
	t.Entries = append(t.Entries, entry)
	return int32(len(t.Entries) - 1)
}

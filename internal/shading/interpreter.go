package shading

import (
	"slices"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/texture"
)

// An interpreter runs programs one step at a time, each step over all fragments of a batch.
type interpreter struct {
	batch *Batch
	mem   *interpreterMemory
	banks [expr.BankCount][]*layout.Row
	quads []*layout.ColorRows // the memory of the QuadBank

	copyOperands layout.Operands // for copying the coordinates of a Sample

	// uniforms is the memory of the UniformBank, as computed for program and object.
	// values has the scalars that its first rows are broadcast from.
	uniforms, values []float32
	program          *expr.Program
	object           *geometry.Object

	// setup and steps are those of program.Code, bound to the color rows dst and in.
	// Programs that share their Code share these too.
	setup, steps []boundStep
	dst, in      *layout.ColorRows
}

// A boundStep is a step with its registers resolved to rows.
type boundStep struct {
	dst      *layout.Row
	args     [layout.MaxOperands]*layout.Row
	operands layout.Operands
	expr.Step
}

type interpreterMemory struct {
	inputs      derivedInputs
	coordinates layout.Coordinates
	gathering   layout.Gathering
	// paddedValues replaces an attribute that is shorter than the four words that a kernel fetches.
	paddedValues [4]float32
}

func newInterpreter(b *Batch) *interpreter {
	m := &interpreter{batch: b, mem: new(interpreterMemory)}
	texture.ClearUVRange(&m.mem.coordinates)
	m.banks[expr.InputBank] = m.mem.inputs.newInputBank(b)
	m.banks[expr.ResultBank] = make([]*layout.Row, 4)
	return m
}

func (m *interpreter) runProgram(p *expr.Program, dst, in *layout.ColorRows, caller Caller) error {
	b := m.batch
	if p != m.program || p.PerObject && b.Geometry != m.object {
		if err := m.loadProgram(p); err != nil {
			return err
		}
	}
	if dst != m.dst || in != m.in {
		m.bindColorRows(dst, in)
	}
	m.mem.inputs.computeInputs(b, p)
	for i := range m.countUsedSteps(dst) {
		switch s := &m.steps[i]; s.Op {
		default:
			s.computeRow(b.Len)
		case expr.Sample:
			m.sampleTexture(s)
		case expr.Call:
			caller.Call(s.Node.Source.Callee, m.quad(s.Dst), in)
		case expr.Corners:
			m.interpolateAttribute(s)
		case expr.LookUp:
			m.sampleTable(s)
		case expr.Occlusion:
			occlusion := s.Node.Source.Occlusion
			kernel.SampleOcclusion(&m.mem.gathering, &occlusion.View, s.dst, occlusion.Texels, s.args[0], s.args[1], s.args[2], &s.operands, b.Len)
		case expr.Shadow:
			m.sampleShadowMap(s)
		case expr.Discard:
			anyDiscarded := kernel.DiscardWhere(b.mem, s.args[0], &s.operands, b.Len)
			b.discarded = b.discarded || anyDiscarded
		}
	}
	return nil
}

// countUsedSteps returns the number of steps, without the last ones that only copy to unused
// channels of the batch's result.
func (m *interpreter) countUsedSteps(dst *layout.ColorRows) int {
	count, firstUnused := len(m.steps), int32(len(dst)-m.batch.UnusedChannelCount)
	for ; count > 0 && dst == m.batch.Color; count-- {
		if s := &m.steps[count-1]; s.Op != expr.Copy || s.Dst.Bank != expr.ResultBank || s.Dst.Row < firstUnused {
			break
		}
	}
	return count
}

// loadProgram validates p, allocates its rows, and computes its uniforms.
func (m *interpreter) loadProgram(p *expr.Program) error {
	b := m.batch
	if err := ValidateSources(p, b.stage.IsDepthOnly); err != nil {
		return err
	}
	if err := ValidateVertexCount(p, b.Geometry.VertexCount()); err != nil {
		return err
	}
	if m.program == nil || p.Code != m.program.Code {
		m.growBanks(p.RowCounts)
		m.setup, m.dst = m.bindSteps(m.setup, p.Setup), nil // A nil dst makes run bind p.Steps.
	}
	m.program, m.object, m.values = p, b.Geometry, m.values[:0]
	for _, n := range p.Uniforms {
		m.values = append(m.values, b.readUniform(p, n))
	}
	kernel.BroadcastUniforms(m.uniforms, m.values, len(m.values))
	for i := range m.setup {
		m.setup[i].computeRow(layout.UniformLanes)
	}
	return nil
}

// bindColorRows binds the program's steps to dst and in. Most batches reuse the binding
// of the previous batch.
func (m *interpreter) bindColorRows(dst, in *layout.ColorRows) {
	for k := range dst {
		m.banks[expr.InputBank][int(expr.Color)+k], m.banks[expr.ResultBank][k] = &in[k], &dst[k]
	}
	m.dst, m.in, m.steps = dst, in, m.bindSteps(m.steps, m.program.Steps)
}

// bindSteps resolves the registers of steps, and reuses the memory of buffer. An unused
// operand gets a valid row, which its kernel does not read.
func (m *interpreter) bindSteps(buffer []boundStep, steps []expr.Step) []boundStep {
	buffer = slices.Grow(buffer[:0], len(steps))[:len(steps)]
	unused := m.row(expr.Register{})
	for i := range steps {
		s, bound := &steps[i], &buffer[i]
		bound.Step, bound.dst, bound.operands = *s, m.row(s.Dst), layout.Operands{}
		for k, register := range s.Args {
			bound.args[k] = m.row(register)
			if register.Bank != expr.UniformBank {
				bound.operands.Mask[k] = -1
			}
		}
		for k := len(s.Args); k < len(bound.args); k++ {
			bound.args[k] = unused
		}
	}
	return buffer
}

// releaseReferences drops all references to the caller's data.
func (m *interpreter) releaseReferences() {
	clear(m.steps[:cap(m.steps)])
	clear(m.setup[:cap(m.setup)])
	m.program, m.object = nil, nil
}

// growBanks extends each bank to at least the count in rows.
func (m *interpreter) growBanks(rows [expr.BankCount]int) {
	for len(m.banks[expr.SingleBank]) < rows[expr.SingleBank] {
		block := new([32]layout.Row) // A block of this size is page-aligned, so each row is cache-line-aligned.
		m.banks[expr.SingleBank] = appendRows(m.banks[expr.SingleBank], block[:])
	}
	for len(m.banks[expr.QuadBank]) < rows[expr.QuadBank] {
		quad := new(layout.ColorRows)
		m.quads, m.banks[expr.QuadBank] = append(m.quads, quad), appendRows(m.banks[expr.QuadBank], quad[:])
	}
	if n := rows[expr.UniformBank]; len(m.banks[expr.UniformBank]) < n {
		// The rows overlap, because only the first layout.UniformLanes of each are used.
		m.uniforms = make([]float32, n*layout.UniformLanes+len(layout.Row{}))
		bank := slices.Grow(m.banks[expr.UniformBank][:0], n)
		for i := range n {
			bank = append(bank, (*layout.Row)(m.uniforms[i*layout.UniformLanes:]))
		}
		m.banks[expr.UniformBank] = bank
	}
}

func appendRows(bank []*layout.Row, rows []layout.Row) []*layout.Row {
	for i := range rows {
		bank = append(bank, &rows[i])
	}
	return bank
}

func (m *interpreter) row(r expr.Register) *layout.Row        { return m.banks[r.Bank][r.Row] }
func (m *interpreter) quad(r expr.Register) *layout.ColorRows { return m.quads[r.Row/4] }

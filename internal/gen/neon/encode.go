package neon

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
)

// sqrdmulhOpcode is the encoding of sqrdmulh.8h, with zeros in its register fields. It is the
// only instruction in use that Go's assembler lacks. A test checks it against a disassembler.
const sqrdmulhOpcode = 0x6e60b400

// arrangements maps ARM's syntax for a vector's arrangement to Go's.
var arrangements = map[string]string{"16b": "B16", "8h": "H8", "4s": "S4"}

var vectorNamePattern = regexp.MustCompile(`\bV(\d+)\b`)

func (m machine) TranslateInstruction(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "; ") {
		name, operandText, _ := strings.Cut(line, " ")
		operands := strings.Split(operandText, ", ")
		switch {
		case name == "select":
			lines = append(lines, m.TranslateInstruction(formatSelect(operands[0], operands[1], operands[2], operands[3]))...)
		case name == "sqrdmulh.8h":
			lines = append(lines, encodeSqrdmulh(operands))
		case strings.Contains(name, "."):
			lines = append(lines, convertARMSyntax(name, operands))
		case strings.HasPrefix(name, "F"): // These instructions name the same registers F0 to F31.
			lines = append(lines, vectorNamePattern.ReplaceAllString(line, "F$1"))
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

// formatSelect returns the instructions that set d to ifTrue where mask is set, and to ifFalse
// elsewhere. Each of NEON's three select instructions overwrites a different operand.
func formatSelect(d, mask, ifTrue, ifFalse string) string {
	switch d {
	case mask:
		return fmt.Sprintf("bsl.16b %s, %s, %s", d, ifTrue, ifFalse)
	case ifFalse:
		return fmt.Sprintf("bit.16b %s, %s, %s", d, ifTrue, mask)
	case ifTrue:
		return fmt.Sprintf("bif.16b %s, %s, %s", d, ifFalse, mask)
	}
	return fmt.Sprintf("VMOV %s.B16, %s.B16; %s", mask, d, formatSelect(d, d, ifTrue, ifFalse))
}

// convertARMSyntax converts an instruction from ARM's syntax to Go's.
func convertARMSyntax(name string, operands []string) string {
	mnemonic, arrangement, _ := strings.Cut(name, ".")
	var translated []string
	for _, operand := range slices.Backward(operands) {
		if immediate, ok := strings.CutPrefix(operand, "#"); ok {
			translated = append(translated, "$"+immediate)
		} else {
			translated = append(translated, operand+"."+arrangements[arrangement])
		}
	}
	return "V" + strings.ToUpper(mnemonic) + " " + strings.Join(translated, ", ")
}

// encodeSqrdmulh returns a WORD directive, with the instruction in ARM's syntax as a comment.
func encodeSqrdmulh(operands []string) string {
	var d, n, m uint32
	if _, err := fmt.Sscanf(strings.Join(operands, " "), "V%d V%d V%d", &d, &n, &m); err != nil {
		ir.Failf("sqrdmulh: invalid operands %q: %v", operands, err)
	}
	return fmt.Sprintf("WORD $0x%08x // sqrdmulh v%d.8h, v%d.8h, v%d.8h", sqrdmulhOpcode|d|n<<5|m<<16, d, n, m)
}

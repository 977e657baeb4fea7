package scan

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/raster/raster/model/internal/budget"
)

// MaxLineLength is the maximum length of a line, in bytes.
const MaxLineLength = 64 << 20

var errLineTooLong = fmt.Errorf("the line is longer than %d MiB", MaxLineLength>>20)

// A newlineReader converts CR and CR LF to LF. It fills every buffer, so that
// bufio.Scanner searches a long line only a few times.
type newlineReader struct {
	source  io.Reader
	afterCR bool
}

func (r *newlineReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var count int
		count, err = r.source.Read(p[n:])
		n += count
	}
	for remaining := p[:n]; len(remaining) > 0; {
		if r.afterCR && remaining[0] == '\n' {
			remaining[0] = ' '
		}
		i := bytes.IndexByte(remaining, '\r')
		r.afterCR = i >= 0
		if !r.afterCR {
			break
		}
		remaining[i] = '\n'
		remaining = remaining[i+1:]
	}
	return n, err
}

// A Scanner reads text as lines of words. It skips blank lines and comments, which begin
// with a word that starts with #. It stops at the first error.
type Scanner struct {
	// LineNumber is the number of the current line, starting at 1.
	LineNumber int
	// Unread is the unread part of the current line.
	Unread []byte
	// Lookahead is complete lines that follow the current one. A caller may consume some
	// of them, and add their count to LineNumber.
	Lookahead []byte
	// Err is the first error. A caller may clear a syntax error to continue.
	Err error

	lines          *bufio.Scanner
	allocator      *budget.Allocator
	reservedLength int // the longest line for which memory is reserved
}

// NewScanner returns a scanner of r whose buffers are reserved from allocator.
func NewScanner(allocator *budget.Allocator, r io.Reader) *Scanner {
	const initialBufferSize = 4096 // that of bufio.Scanner
	s := &Scanner{lines: bufio.NewScanner(&newlineReader{source: r}), allocator: allocator}
	s.reserveLine(initialBufferSize)
	s.lines.Buffer(nil, MaxLineLength)
	s.lines.Split(s.splitCompleteLines)
	return s
}

// reserveLine reserves memory for an incomplete line of the given length: a buffer that
// is about to double, the previous buffer, and a copy of one word.
func (s *Scanner) reserveLine(length int) {
	if length > s.reservedLength {
		s.allocator.Reserve(5 * int64(length-s.reservedLength))
		s.reservedLength = length
	}
}

// splitCompleteLines is a bufio.SplitFunc that returns all buffered lines as one token.
// A call of Scan for each line would cost as much as parsing a short line's numbers.
func (s *Scanner) splitCompleteLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	length := len(data)
	if !atEOF {
		length = bytes.LastIndexByte(data, '\n') + 1
	}
	if length == 0 {
		s.reserveLine(len(data))
		return 0, nil, nil
	}
	return length, data[:length], nil
}

// Next advances to the next line that has a word, and reports whether there is one.
func (s *Scanner) Next() bool {
	for s.NextLine() {
		if s.HasWord() {
			return true
		}
	}
	return false
}

// NextLine advances to the next line, even if it is blank, and reports whether there is one.
func (s *Scanner) NextLine() bool {
	s.Unread = nil
	if s.Err != nil {
		return false
	}
	if len(s.Lookahead) == 0 {
		s.allocator.CheckContext()
		if !s.lines.Scan() {
			if err := s.lines.Err(); err != nil {
				s.LineNumber++
				s.Fail(err)
			}
			return false
		}
		s.Lookahead = s.lines.Bytes()
	}
	s.LineNumber++
	if end := bytes.IndexByte(s.Lookahead, '\n'); end >= 0 {
		s.Unread, s.Lookahead = s.Lookahead[:end], s.Lookahead[end+1:]
	} else {
		s.Unread, s.Lookahead = s.Lookahead, nil
	}
	return true
}

// JoinContinuedLines appends the following line while the current one ends in a backslash.
// If the statement contains names, the backslash must be a word of its own: a name may end
// in one, or in a double-byte character whose second byte has the same value.
func (s *Scanner) JoinContinuedLines(containsNames bool) {
	prefix, isContinued := cutContinuation(s.Unread, containsNames)
	if !isContinued {
		return
	}
	var joined []byte
	for isContinued && s.Err == nil {
		s.reserveLine(len(joined) + len(prefix))
		joined = append(append(joined, prefix...), ' ')
		if len(joined) > MaxLineLength {
			s.Fail(errLineTooLong)
			return
		}
		s.NextLine()
		prefix, isContinued = cutContinuation(s.Unread, containsNames)
	}
	s.reserveLine(len(joined) + len(s.Unread))
	s.Unread = append(joined, s.Unread...)
}

// EndsInBackslash reports whether the last byte of line, ignoring white space, is a backslash.
func EndsInBackslash(line []byte) bool {
	for _, c := range slices.Backward(line) {
		if !isSpace(c) {
			return c == '\\'
		}
	}
	return false
}

// cutContinuation reports whether a line is continued, and returns the text before its
// backslash. A backslash in a comment does not continue the line.
func cutContinuation(line []byte, requireSeparateWord bool) (prefix []byte, isContinued bool) {
	if !EndsInBackslash(line) {
		return nil, false
	}
	prefix = line[:bytes.LastIndexByte(line, '\\')]
	if requireSeparateWord && len(prefix) > 0 && !isSpace(prefix[len(prefix)-1]) {
		return nil, false
	}
	for i, c := range prefix {
		if c == '#' && (i == 0 || IsWordEnd(prefix, i)) {
			return nil, false
		}
	}
	return prefix, true
}

// ReadFailed reports whether the input itself has failed, so that scanning cannot continue.
func (s *Scanner) ReadFailed() bool { return s.lines.Err() != nil }

// Fail records err at the current line, unless there is an earlier error.
func (s *Scanner) Fail(err error) {
	s.Unread = nil
	if s.Err != nil {
		return
	}
	// A failed read truncates its line, so it is the cause of any syntax error there.
	if cause := s.lines.Err(); cause == bufio.ErrTooLong {
		err = errLineTooLong
	} else if cause != nil {
		err = cause
	}
	s.Err = WrapLine(s.LineNumber, err)
}

// FailExpected records that word does not match the description in expected.
func (s *Scanner) FailExpected(expected string, word []byte) {
	if len(word) == 0 {
		s.Fail(fmt.Errorf("unexpected end of line: expected %s", expected))
		return
	}
	s.Fail(fmt.Errorf("%.40q is not %s", word, expected))
}

// HasWord skips white space and reports whether the line has another word.
func (s *Scanner) HasWord() bool {
	for i, c := range s.Unread {
		if !isSpace(c) {
			s.Unread = s.Unread[i:]
			return c != '#'
		}
	}
	return false
}

// ReadWord returns the next word of the line, or nil. It is valid until the next line is read.
func (s *Scanner) ReadWord() []byte {
	if !s.HasWord() {
		return nil
	}
	length := 1
	for length < len(s.Unread) && !isSpace(s.Unread[length]) {
		length++
	}
	word := s.Unread[:length]
	s.Unread = s.Unread[length:]
	return word
}

// ReadName returns the remainder of the line, trimmed. A name may contain spaces and #.
func (s *Scanner) ReadName() string {
	name := bytes.TrimFunc(s.Unread, func(r rune) bool { return r <= ' ' })
	s.Unread = nil
	return string(name)
}

// ExpectLineEnd fails if the line has another word.
func (s *Scanner) ExpectLineEnd() {
	if s.HasWord() {
		s.Fail(fmt.Errorf("unexpected %.40q at the end of the line", s.ReadWord()))
	}
}

// ReadFloat returns the next word as a number.
func (s *Scanner) ReadFloat() float64 {
	s.HasWord()
	if value, length := ParseDecimalPrefix(s.Unread); length > 0 && IsWordEnd(s.Unread, length) {
		s.Unread = s.Unread[length:]
		return value
	}
	word := s.ReadWord()
	value, ok := ParseFloat(word)
	if !ok {
		s.FailExpected("a number", word)
	}
	return value
}

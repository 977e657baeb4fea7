package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A console writes messages from any goroutine, above a progress line.
type console struct {
	mu                    sync.Mutex
	w                     io.Writer
	doneCount, totalCount int    // totalCount is 0 if there is no progress line
	progressLine          string // as currently displayed
}

// startProgress displays a count until advanceProgress has been called totalCount times.
func (c *console) startProgress(totalCount int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totalCount = totalCount
	c.redraw("")
}

func (c *console) advanceProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.doneCount++
	c.redraw("")
}

// print writes message as one line.
func (c *console) print(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw(formatLine(message))
}

// close erases the progress line and prints the last messages. Goroutines that
// are still running print nothing after them.
func (c *console) close(messages []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totalCount = 0
	var text strings.Builder
	for _, message := range messages {
		text.WriteString(formatLine(message))
	}
	c.redraw(text.String())
	c.w = io.Discard
}

func formatLine(message string) string { return "rasterize: " + escapeUnprintable(message) + "\n" }

// redraw erases the progress line, and writes text and the new progress line.
func (c *console) redraw(text string) {
	if c.progressLine != "" {
		text = "\r" + strings.Repeat(" ", len(c.progressLine)) + "\r" + text
	}
	if c.progressLine = ""; c.doneCount < c.totalCount {
		c.progressLine = fmt.Sprintf("%d of %d files", c.doneCount, c.totalCount)
	}
	_, _ = io.WriteString(c.w, text+c.progressLine) // There is no other stream to report a failure on.
}

// escapeUnprintable escapes the characters that a terminal would interpret, such as
// control characters in a file name.
func escapeUnprintable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if strconv.IsPrint(r) && r != utf8.RuneError {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:n]), `"`))
		}
		s = s[n:]
	}
	return b.String()
}

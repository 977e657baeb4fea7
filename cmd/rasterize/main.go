// Rasterize draws OBJ, STL, PLY, glTF and 3MF models as images.
//
// Usage:
//
//	rasterize [flags] [file...]
//
// It frames each model, orients it upright and lights it. With no file it draws a
// built-in knot. Run rasterize -h for the flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/raster/raster/cmd/rasterize/internal/safefile"
	"github.com/raster/raster/model"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// stderrTimeout is how long an interrupted run waits to write its last messages to
// standard error, which may be a full pipe.
const stderrTimeout = time.Second

func main() {
	// The signals are handled until the process exits, so that a second one cannot interrupt
	// the removal of temporary files.
	ctx, _ := signal.NotifyContext(context.Background(), listTerminationSignals()...)
	ignoreSIGPIPE()
	delayFirstCollection()
	os.Exit(runCommand(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A command is one run of the program.
type command struct {
	*options
	stdin   io.Reader
	console *console

	pool           model.Pool // the memory of the models in progress
	targets        targetPool
	directoryCache model.Listings
	writer         safefile.Writer
}

func newCommand(stdin io.Reader, stdout, stderr io.Writer) *command {
	c := &command{stdin: stdin, console: &console{w: stderr}, pool: model.Pool{Size: modelBudget}}
	c.writer.Stdout, c.writer.CheckContent = stdout, c.checkIsImage
	return c
}

// runCommand executes the command line args, and returns the exit status. When ctx is done it
// cleans up and returns, without waiting for a read or a write that is blocked.
func runCommand(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := newCommand(stdin, stdout, stderr)
	var jobs []job
	var err error
	if c.options, err = parseArgs(args); err == nil {
		jobs, err = c.planJobs()
	}
	if errors.Is(err, flag.ErrHelp) {
		if _, err = io.WriteString(stdout, usage); err == nil {
			return exitOK
		}
	}
	if err != nil {
		c.console.print(err.Error() + " (see rasterize -h)")
		return exitUsage
	}
	if len(jobs) > 1 && safefile.IsTerminal(stderr) {
		c.console.startProgress(len(jobs))
	}

	select {
	case <-startGoroutine(func() { c.runJobs(ctx, jobs) }):
	case <-ctx.Done():
	}
	cleanupError := c.writer.Close()
	writtenCount := c.writer.WrittenCount()
	if writtenCount == len(jobs) {
		return exitOK
	}

	var messages []string
	if cleanupError != nil {
		messages = append(messages, cleanupError.Error())
	}
	if ctx.Err() != nil {
		messages = append(messages, "interrupted")
	}
	if len(jobs) > 1 {
		messages = append(messages, fmt.Sprintf("drew %d of %d files", writtenCount, len(jobs)))
	}
	flushed := startGoroutine(func() { c.console.close(messages) })
	select {
	case <-flushed:
	case <-ctx.Done():
		select {
		case <-flushed:
		case <-time.After(stderrTimeout):
		}
	}
	return exitFailed
}

// startGoroutine calls f in a new goroutine, and returns a channel that is closed when f
// has returned.
func startGoroutine(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}

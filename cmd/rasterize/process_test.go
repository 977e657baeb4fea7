//go:build unix

package main

import (
	"bytes"
	"context"
	"image"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// roleVariable makes the test program act as the command. With the value
// roleBlockedEncoder, its PNG encoder writes part of the file, prints "!" and blocks forever.
const (
	roleVariable       = "RASTERIZE_TEST_ROLE"
	roleCommand        = "command"
	roleBlockedEncoder = "blocked-encoder"
)

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case roleBlockedEncoder:
		formats["png"].encode = func(w io.Writer, _ image.Image) error {
			_, _ = w.Write(make([]byte, 1<<20))
			_, _ = os.Stdout.WriteString("!")
			select {}
		}
		main()
	case roleCommand:
		main()
	}
	m.Run()
}

// newProcess returns the command as a process, which is killed if it hangs.
func newProcess(t *testing.T, role, args string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	program, err := os.Executable()
	requireNoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, strings.Fields(args)...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	stderr := new(bytes.Buffer)
	cmd.Stderr = stderr
	return cmd, stderr
}

// interruptProcess sends the signals, and checks that the process exits with exitFailed instead of being killed.
func interruptProcess(t *testing.T, cmd *exec.Cmd, signals ...os.Signal) {
	t.Helper()
	for _, s := range signals {
		requireNoError(t, cmd.Process.Signal(s))
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailed {
		t.Errorf("after %v: %v, expected the exit code %d", signals, err, exitFailed)
	}
}

func TestSignalsWhileWriting(t *testing.T) {
	for _, signals := range [][]os.Signal{{os.Interrupt}, {os.Interrupt, os.Interrupt, os.Interrupt}, {os.Interrupt, syscall.SIGTERM}, listTerminationSignals()} {
		for _, output := range []string{"old.png", "new/a.png"} {
			chdirToFiles(t, map[string]string{"old.png": oldImage})
			cmd, stderr := newProcess(t, roleBlockedEncoder, "-size 8x8 -o "+output)
			stdout, err := cmd.StdoutPipe()
			requireNoError(t, err)
			requireNoError(t, cmd.Start())
			_, err = stdout.Read(make([]byte, 1))
			requireNoError(t, err)
			interruptProcess(t, cmd, signals...)
			if stderr.String() != "rasterize: interrupted\n" || fileExists("new") {
				t.Errorf("%v: the messages are %q; the new directory exists: %v; expected \"interrupted\" and false", signals, stderr, fileExists("new"))
			}
			assertFiles(t, ".", "old.png")
			assertContent(t, "old.png", oldImage)
		}
	}
}

func TestSignalWhileWaitingForInput(t *testing.T) {
	chdirToFiles(t, nil)
	cmd, _ := newProcess(t, roleCommand, "-")
	stdin, err := cmd.StdinPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	// This is more than a pipe holds, so the command has started to read.
	_, err = io.WriteString(stdin, strings.Repeat("# more to come\n", 100_000))
	requireNoError(t, err)
	interruptProcess(t, cmd, syscall.SIGTERM)
	assertFiles(t, ".")
}

func TestSignalWhileOutputIsBlocked(t *testing.T) {
	cmd, _ := newProcess(t, roleCommand, "-format bmp -o -")
	stdout, err := cmd.StdoutPipe()
	requireNoError(t, err)
	cmd.Stderr = cmd.Stdout
	requireNoError(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	requireNoError(t, err)
	interruptProcess(t, cmd, syscall.SIGTERM)
}

func TestClosedStandardError(t *testing.T) {
	chdirToFiles(t, map[string]string{"m.obj": "mtllib missing.mtl\n" + squareOBJ})
	r, w, err := os.Pipe()
	requireNoError(t, err)
	requireNoError(t, r.Close())
	cmd, _ := newProcess(t, roleCommand, "-size 8x8 m.obj")
	cmd.Stderr = w
	requireNoError(t, cmd.Run())
	requireNoError(t, w.Close())
	assertFiles(t, ".", "m.obj", "m.obj.png")
}

func TestDevStdout(t *testing.T) {
	chdirToFiles(t, map[string]string{"log": "before"})
	for _, args := range []string{"-format png -o /dev/stdout", "-o /dev/stdout", "-format gif -o /dev/fd/1"} {
		cmd, _ := newProcess(t, roleCommand, "-size 8x8 "+args)
		piped, err := cmd.Output()
		requireNoError(t, err)
		assertNewImage(t, piped)
	}

	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	requireNoError(t, err)
	cmd, _ := newProcess(t, roleCommand, "-size 8x8 -format png -o /dev/stdout")
	cmd.Stdout = log
	requireNoError(t, cmd.Run())
	requireNoError(t, log.Close())
	appended, ok := bytes.CutPrefix(readFile(t, "log"), []byte("before"))
	if !ok {
		t.Errorf("the file starts with %.20q, expected \"before\"", appended)
	}
	assertNewImage(t, appended)
}

func TestOpenDescriptor(t *testing.T) {
	chdirToFiles(t, map[string]string{"notes": "text", "empty": ""})
	for name, status := range map[string]int{"notes": exitFailed, "empty": exitOK} {
		f, err := os.OpenFile(name, os.O_RDWR, 0)
		requireNoError(t, err)
		before, err := f.Stat()
		requireNoError(t, err)
		cmd, stderr := newProcess(t, roleCommand, "-size 8x8 -o /dev/fd/3")
		cmd.ExtraFiles = []*os.File{f}
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%s: result %v with the messages %q, expected the exit code %d", name, err, stderr, status)
		}
		if after, err := os.Stat(name); err != nil || !os.SameFile(before, after) {
			t.Errorf("%s is a different file (error %v), expected the open one", name, err)
		}
		requireNoError(t, f.Close())
	}
	assertContent(t, "notes", "text")
	assertNewImage(t, readFile(t, "empty"))
}

func TestNamedPipe(t *testing.T) {
	chdirToFiles(t, nil)
	requireNoError(t, unix.Mkfifo("pipe", 0o666))
	cmd, _ := newProcess(t, roleCommand, "-size 8x8 -o pipe")
	requireNoError(t, cmd.Start())
	assertNewImage(t, readFile(t, "pipe"))
	requireNoError(t, cmd.Wait())
}

//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// listTerminationSignals returns the signals that interrupt the command.
func listTerminationSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it.
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// ignoreSIGPIPE makes a write to a closed standard output or error return an error.
// The signal would kill the process before it removes its temporary files.
func ignoreSIGPIPE() { signal.Ignore(syscall.SIGPIPE) }

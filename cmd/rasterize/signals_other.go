//go:build !unix

package main

import (
	"os"
	"syscall"
)

// listTerminationSignals returns the signals that interrupt the command.
func listTerminationSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

// ignoreSIGPIPE does nothing on systems where a broken pipe raises no signal.
func ignoreSIGPIPE() {}

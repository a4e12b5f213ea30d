// Savestone serves leaderboards and cloud saves for games.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/savestone/savestone/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

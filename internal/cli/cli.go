// Package cli is the savestone command: its options, and the wiring of each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/alecthomas/kong"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/store"
)

type commands struct {
	Config    string `help:"A TOML file of options, each under its flag's name." placeholder:"FILE"`
	LogFormat string `help:"How logs are written: text or json." enum:"text,json" default:"text"`

	Dev   devCommand   `cmd:"" help:"Try Savestone on this machine, with a sample game."`
	Init  initCommand  `cmd:"" help:"Make an empty database."`
	Serve serveCommand `cmd:"" help:"Serve a database."`
	Game  struct {
		Apply applyCommand `cmd:"" help:"Store a game file's definition."`
	} `cmd:"" help:"Manage games."`
	Season struct {
		Start seasonCommand `cmd:"" help:"End a board's current period now and open a new one."`
	} `cmd:"" help:"Manage seasons."`
	Import importCommand `cmd:"" help:"Put a CSV file's names and scores on a board."`
}

// invocation is what a command runs in.
type invocation struct {
	ctx context.Context
	in  io.Reader
	out io.Writer
	log *slog.Logger
}

func (inv *invocation) say(format string, args ...any) { fmt.Fprintf(inv.out, format+"\n", args...) }

// The exit statuses.
const (
	succeeded = 0
	failed    = 1
	misused   = 2
)

// Run runs a command and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var root commands
	helped := false
	parser := kong.Must(&root,
		kong.Name("savestone"),
		kong.Description("Leaderboards and cloud saves for games."),
		kong.DefaultEnvars(variablePrefix),
		kong.Resolvers(&configFile{}),
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { helped = true }),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if helped {
		return succeeded
	}
	if err != nil {
		fmt.Fprintf(stderr, "savestone: %v\nRun it with --help for its options.\n", err)
		return misused
	}
	inv := &invocation{ctx, stdin, stdout, newLogger(root.LogFormat, stderr)}
	if err := parsed.Run(inv); err != nil {
		fmt.Fprintf(stderr, "savestone: %v\n", err)
		return failed
	}
	return succeeded
}

func newLogger(format string, to io.Writer) *slog.Logger {
	if format == "json" {
		return slog.New(slog.NewJSONHandler(to, nil))
	}
	return slog.New(slog.NewTextHandler(to, nil))
}

// database is the options of every command that opens one.
type database struct {
	Data           string `help:"The folder that holds the database." required:"" placeholder:"DIR"`
	ExpectDatabase string `help:"Refuse any database but the one with this id." placeholder:"ID"`
}

func (d database) options(inv *invocation) app.Options {
	return app.Options{Options: store.Options{Folder: d.Data, ExpectID: d.ExpectDatabase, Log: inv.log}, Now: time.Now}
}

// use opens the database for the length of a command.
func (d database) use(inv *invocation, run func(*app.App) error) error {
	return withApp(inv, d.options(inv), run)
}

func withApp(inv *invocation, options app.Options, run func(*app.App) error) error {
	a, err := app.Open(inv.ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(run(a), a.DB.Close())
}

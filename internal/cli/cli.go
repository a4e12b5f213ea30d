// Package cli is the savestone command: its options, and the wiring of each subcommand.
package cli

import (
	"cmp"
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

	Score   scoreCommand `cmd:"" help:"Score runs, as JSON lines from standard input."`
	Rules   rulesCommand `cmd:"" help:"Write a game's rules to a file that the game bundles."`
	Targets struct {
		Apply applyTargetsCommand `cmd:"" help:"Store boards' targets, constants and reference runs."`
		Check checkTargetsCommand `cmd:"" help:"Fail if a target is missing, out of reach or meaningless."`
	} `cmd:"" help:"Manage targets."`
	Rescore rescoreCommand `cmd:"" help:"Score kept runs again, after the rule has changed."`
	Drift   driftCommand   `cmd:"" help:"List boards where the game's score and the rule's differ."`
	Review  struct {
		List    listHeldCommand `cmd:"" help:"List the scores that are held for review."`
		Approve approveCommand  `cmd:"" help:"Put a held score on its board."`
		Reject  rejectCommand   `cmd:"" help:"Remove a held score for good."`
	} `cmd:"" help:"Review held scores."`
	Keys struct {
		Make   makeKeysCommand   `cmd:"" help:"Make supporter keys, and print one on each line."`
		Import importKeysCommand `cmd:"" help:"Store supporter keys from elsewhere."`
		Revoke revokeKeysCommand `cmd:"" help:"Withdraw supporter keys."`
	} `cmd:"" help:"Manage supporter keys."`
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
	config, helped := &configFile{}, false
	parser := kong.Must(&root,
		kong.Name("savestone"),
		kong.Description("Leaderboards and cloud saves for games."),
		kong.DefaultEnvars(variablePrefix),
		kong.Resolvers(config),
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
	if err == nil {
		err = config.checkDryRun(parsed)
	}
	if err != nil {
		fmt.Fprintf(stderr, "savestone: %v\nRun it with --help for its options.\n", cmp.Or(config.err, err))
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

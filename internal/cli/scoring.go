package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/savestone/savestone/internal/api"
	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
	"github.com/savestone/savestone/internal/textfile"
	"github.com/savestone/savestone/internal/transfer"
)

// gameSource is the options of a command that reads a game from its files, or else from a database.
type gameSource struct {
	GameFile       string `help:"The game file. With it, no database is used." placeholder:"FILE"`
	Targets        string `help:"A targets file, to lay over the game." placeholder:"FILE"`
	Data           string `help:"The folder that holds the database, where there is no --game-file." placeholder:"DIR"`
	ExpectDatabase string `help:"Refuse any database but the one with this id." placeholder:"ID"`
	Game           string `help:"The game's id in that database."`
}

func (s gameSource) load(inv *invocation) (g *game.Game, references map[string]*scoring.Run, err error) {
	switch {
	case s.GameFile != "":
		references = map[string]*scoring.Run{}
		g, err = readTOML(s.GameFile, game.Parse)
	case s.Data != "" && s.Game != "":
		err = oneGame{database{s.Data, s.ExpectDatabase}, s.Game}.use(inv, func(a *app.App, stored *game.Game) error {
			g = stored
			references, err = a.Games.References(inv.ctx, g)
			return err
		})
	default:
		err = errors.New("name the game with --game-file, or with --data and --game")
	}
	if err != nil || s.Targets == "" {
		return g, references, err
	}
	targets, err := readTargets(g, s.Targets)
	for _, target := range targets {
		g.Families[target.Family].SetTarget(target.Board, target.Target)
		references[target.Board] = target.Reference
	}
	return g, references, err
}

func readTargets(g *game.Game, path string) ([]catalog.BoardTarget, error) {
	text, err := textfile.Read(path, transfer.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return transfer.ReadTargets(g, path, text)
}

type scoreCommand struct{ gameSource }

func (c scoreCommand) Run(inv *invocation) error {
	g, _, err := c.load(inv)
	if err != nil {
		return err
	}
	return transfer.ScoreRuns(g, textfile.Decode(inv.in), inv.out, inv.log)
}

type rulesCommand struct {
	gameSource
	File string `arg:"" help:"The JSON file to write."`
}

func (c rulesCommand) Run(inv *invocation) error {
	if !strings.HasSuffix(strings.ToLower(c.File), ".json") {
		return fmt.Errorf("%s would be written over; name a file that ends in .json", c.File)
	}
	g, _, err := c.load(inv)
	if err != nil {
		return err
	}
	rules, err := api.Rules(g, time.Now())
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.File, append(rules, '\n'), 0o644); err != nil {
		return err
	}
	inv.say("Wrote the rules of %s to %s.", g.ID, c.File)
	return nil
}

type checkTargetsCommand struct {
	gameSource
	File string `arg:"" optional:"" help:"The targets file; the same as --targets."`
}

func (c checkTargetsCommand) Run(inv *invocation) error {
	if c.File != "" {
		c.Targets = c.File
	}
	g, references, err := c.load(inv)
	if err != nil {
		return err
	}
	sayStats(inv, g)
	problems := g.CheckTargets(references)
	for _, problem := range problems {
		inv.say("%s", problem)
	}
	if len(problems) > 0 {
		return fmt.Errorf("problems with the targets: %d", len(problems))
	}
	targets := 0
	for _, family := range g.Families {
		targets += len(family.Targets)
	}
	if targets == 0 {
		return errors.New("there are no targets to check; name a targets file")
	}
	maps.DeleteFunc(references, func(_ string, run *scoring.Run) bool { return run == nil })
	inv.say("No problems in %d targets, of which %d have a reference run.", targets, len(references))
	return nil
}

type applyTargetsCommand struct {
	oneGame
	File string `arg:"" help:"A targets file: CSV or JSON lines."`
}

func (c applyTargetsCommand) Run(inv *invocation) error {
	return c.use(inv, func(a *app.App, g *game.Game) error { return applyTargets(inv, a, g, c.File) })
}

func applyTargets(inv *invocation, a *app.App, g *game.Game, path string) error {
	targets, err := readTargets(g, path)
	if err != nil {
		return err
	}
	if err := a.Games.ApplyTargets(inv.ctx, g, targets); err != nil {
		return err
	}
	names, rescores := map[string]float64{}, false
	for _, target := range targets {
		maps.Copy(names, target.Constants)
		before, known := g.Families[target.Family].Targets[target.Board]
		rescores = rescores || known && !maps.Equal(before.Constants, target.Constants)
	}
	inv.say("Applied %d boards, with the constants %v.", len(targets), slices.Sorted(maps.Keys(names)))
	return adviseOnScoring(inv, a, g.ID, rescores)
}

// adviseOnScoring follows a change to a game's rule or targets.
func adviseOnScoring(inv *invocation, a *app.App, gameID string, rescores bool) error {
	g, err := a.Games.Game(inv.ctx, gameID)
	if err != nil {
		return err
	}
	references, err := a.Games.References(inv.ctx, g)
	if err != nil {
		return err
	}
	sayStats(inv, g)
	if rescores {
		inv.say("Stored scores are as they were; `savestone rescore --dry-run` shows what the new rule makes of their runs.")
	}
	if problems := g.CheckTargets(references); len(problems) > 0 {
		inv.say("Warning: `savestone targets check` finds %d problems. The first is %s.", len(problems), problems[0])
	}
	return nil
}

// sayStats shows up a misspelt constant, which would leave its name to the players.
func sayStats(inv *invocation, g *game.Game) {
	for _, name := range slices.Sorted(maps.Keys(g.Families)) {
		if family := g.Families[name]; family.Scoring != nil && !family.Hidden {
			inv.say("Runs on %s must have the stats %v.", name, family.Stats())
		}
	}
}

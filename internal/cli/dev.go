package cli

import (
	"crypto/rand"
	_ "embed" // for the sample game
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/store"
)

//go:embed sample.toml
var sampleGame []byte

type devCommand struct {
	Data string `help:"The folder that holds the database, made if need be." default:"savestone-dev" placeholder:"DIR"`
	serving
	Targets  string `help:"A targets file for your game." placeholder:"FILE"`
	GameFile string `arg:"" optional:"" help:"A game file of your own, to serve beside the sample."`
}

func (c devCommand) Run(inv *invocation) error {
	if address, err := net.ResolveTCPAddr("tcp", c.Listen); err != nil || !address.IP.IsLoopback() {
		return fmt.Errorf("dev serves this machine only, and --listen is %q; give it like 127.0.0.1:8090, or use init and serve", c.Listen)
	}
	if err := c.prepareDatabase(inv); err != nil {
		return err
	}
	return c.serve(inv, database{Data: c.Data}.options(inv), func(a *app.App, address net.Addr) error {
		if err := c.applyOwnGame(inv, a); err != nil {
			return err
		}
		return offerSample(inv, a, "http://"+address.String()+"/v1/games/")
	})
}

// offerSample leaves alone a game of the user's own that has taken the sample's id.
func offerSample(inv *invocation, a *app.App, gamesURL string) error {
	sample, err := game.Parse("the sample game", sampleGame)
	if err != nil {
		return err
	}
	stored, err := a.Games.Game(inv.ctx, sample.ID)
	if fault.Is(err, fault.GameUnknown) {
		stored = sample
		_, err = a.Games.Apply(inv.ctx, sample)
	}
	if err != nil {
		return err
	}
	if len(game.Diff(stored, sample)) > 0 {
		inv.say("\nYour game has the sample's id, and is served in its place. Try:\n\ncurl %s/rules\n", gamesURL+sample.ID)
		return nil
	}
	inv.say("%s", curlLines(gamesURL+sample.ID))
	return nil
}

func (c devCommand) applyOwnGame(inv *invocation, a *app.App) error {
	if c.GameFile == "" {
		if c.Targets != "" {
			return errors.New("--targets needs the game file that they are for; run `savestone dev --targets FILE game.toml`")
		}
		return nil
	}
	g, err := (applyCommand{File: c.GameFile}).apply(inv, a)
	if err != nil || c.Targets == "" {
		return err
	}
	if g, err = a.Games.Game(inv.ctx, g.ID); err != nil {
		return err
	}
	return applyTargets(inv, a, g, c.Targets)
}

func (c devCommand) prepareDatabase(inv *invocation) error {
	err := database{Data: c.Data}.use(inv, func(a *app.App) error {
		identity, err := a.DB.Identity(inv.ctx)
		if err == nil && !identity.Development {
			return fmt.Errorf("%s was not made by dev, which would add a sample game to it; use serve, or choose another --data", identity.Path)
		}
		return err
	})
	if errors.Is(err, store.ErrMissing) {
		return store.Create(inv.ctx, c.Data, true)
	}
	return err
}

// curlLines makes a new player and a free name each time, so that the lines work on every run.
func curlLines(gameURL string) string {
	random := strings.ToLower(rand.Text() + rand.Text())
	return strings.NewReplacer(
		"URL", gameURL,
		"AUTH", "-H 'Authorization: Bearer dev-"+random[:32]+"'",
		"NAME", "Pilot "+random[32:36],
	).Replace(`
The sample game is ready. Paste these into another terminal:

curl URL/scores AUTH -d '{"scores":[{"board":"arcade","score":1200}]}'
curl -X PUT URL/me/name AUTH -d '{"name":"NAME"}'
curl URL/boards/arcade
curl -X PUT 'URL/saves/main?version=laptop:1' AUTH -d 'my first save'
curl URL/saves AUTH
`)
}

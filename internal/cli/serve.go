package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/alecthomas/kong"

	"github.com/savestone/savestone/internal/api"
	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/ratelimit"
	"github.com/savestone/savestone/internal/store"
)

type initCommand struct {
	Data string `help:"The folder to make the database in." required:"" placeholder:"DIR"`
}

func (c initCommand) Run(inv *invocation) error {
	if err := store.Create(inv.ctx, c.Data, false); err != nil {
		return err
	}
	return database{Data: c.Data}.use(inv, func(a *app.App) error {
		identity, err := a.DB.Identity(inv.ctx)
		if err != nil {
			return err
		}
		inv.say("Made %s\nDatabase id: %s", identity.Path, identity.ID)
		inv.say("Next, add a game with `savestone game apply`, and start `savestone serve`.")
		return nil
	})
}

// serving is the options that serve and dev share.
type serving struct {
	Listen         string    `help:"The address to listen on." default:"127.0.0.1:8090"`
	NoRateLimit    bool      `help:"Switch every rate limit off, for load tests."`
	TrustedProxies []network `help:"Addresses or ranges whose X-Forwarded-For is believed." placeholder:"RANGE"`
	RankMemory     byteSize  `help:"Memory for ranks, past which the boards least recently read are unloaded." default:"512MB"`
}

type serveCommand struct {
	database
	serving
}

func (c serveCommand) Run(inv *invocation, parsed *kong.Context) error {
	return c.serve(inv, c.options(inv), func(*app.App, net.Addr) error {
		for _, name := range unknownVariables(parsed.Model.Node) {
			inv.log.Warn("this variable is not an option, and has no effect", "variable", name)
		}
		return nil
	})
}

// serve calls listening once connections are accepted, before any is answered.
func (s serving) serve(inv *invocation, options app.Options, listening func(*app.App, net.Addr) error) error {
	if s.Listen == "" {
		return errors.New("--listen is empty, which would open every interface; give it like 127.0.0.1:8090")
	}
	options.Serving, options.RankMemory = true, int64(s.RankMemory)
	return withApp(inv, options, func(a *app.App) error {
		if err := logDatabase(inv, a.DB); err != nil {
			return err
		}
		listener, err := net.Listen("tcp", s.Listen)
		if err != nil {
			return fmt.Errorf("%w; stop what is using the address, or choose another with --listen HOST:PORT", err)
		}
		defer listener.Close()
		inv.log.Info("listening", "url", "http://"+listener.Addr().String(), "rate_limits", !s.NoRateLimit)
		if err := listening(a, listener.Addr()); err != nil {
			return err
		}
		return api.Serve(inv.ctx, listener, api.New(a, s.apiOptions(inv, a)), inv.log)
	})
}

func (s serving) apiOptions(inv *invocation, a *app.App) api.Options {
	options := api.Options{Proxies: &ratelimit.Proxies{Log: inv.log}, Log: inv.log, Stopping: inv.ctx.Done()}
	for _, trusted := range s.TrustedProxies {
		options.Proxies.Trusted = append(options.Proxies.Trusted, netip.Prefix(trusted))
	}
	if !s.NoRateLimit {
		options.Limits = ratelimit.New(a.Now)
	}
	return options
}

func logDatabase(inv *invocation, db *store.DB) error {
	identity, err := db.Identity(inv.ctx)
	if err != nil {
		return err
	}
	holds, err := db.Contents(inv.ctx)
	if err != nil {
		return err
	}
	inv.log.Info("database opened", "path", identity.Path, "id", identity.ID, "development", identity.Development,
		"games", holds.Games, "players", holds.Players, "scores", holds.Scores, "saves", holds.Saves)
	return nil
}

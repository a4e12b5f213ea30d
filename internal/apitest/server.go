// Package apitest runs the real handlers on a real database, with a clock that tests move.
package apitest

import (
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/api"
	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/ratelimit"
	"github.com/savestone/savestone/internal/store"
)

// Start is where every test's clock starts: noon on a Wednesday, in week 2026-W11.
var Start = time.Date(2026, time.March, 11, 12, 0, 0, 0, time.UTC)

// Server is a running API.
type Server struct {
	*app.App
	T      testing.TB
	Folder string
	// Options and RankMemory take effect at the next Restart.
	Options    api.Options
	RankMemory int64

	handler http.Handler
	elapsed atomic.Int64
}

// New starts a server whose game "g" has the given boards, and no rate limits.
func New(t testing.TB, boards string) *Server {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	s := &Server{T: t, Folder: t.TempDir(), RankMemory: 64 << 20, Options: api.Options{Log: log, Proxies: &ratelimit.Proxies{Log: log}}}
	Must(t, store.Create(t.Context(), s.Folder, false))
	s.Restart()
	t.Cleanup(func() { Must(t, s.DB.Close()) })
	s.Apply("g", boards)
	return s
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Restart forgets all that is in memory.
func (s *Server) Restart() {
	s.T.Helper()
	if s.App != nil {
		Must(s.T, s.DB.Close())
	}
	s.App = s.open(true)
	s.handler = api.New(s.App, s.Options)
}

func (s *Server) open(serving bool) *app.App {
	s.T.Helper()
	a, err := app.Open(s.T.Context(), app.Options{
		Options: store.Options{Folder: s.Folder, Serving: serving, Log: s.Options.Log}, RankMemory: s.RankMemory,
		Now: func() time.Time { return Start.Add(time.Duration(s.elapsed.Load())) },
	})
	Must(s.T, err)
	return a
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Advance moves the clock.
func (s *Server) Advance(by time.Duration) { s.elapsed.Add(int64(by)) }

// Command opens the database a second time, as a command beside a running server does.
func (s *Server) Command(run func(*app.App) error) error {
	s.T.Helper()
	a := s.open(false)
	defer func() { Must(s.T, a.DB.Close()) }()
	return run(a)
}

// Apply applies a game file, given without its id line.
func (s *Server) Apply(id, boards string) {
	s.T.Helper()
	Must(s.T, s.TryApply(id, boards))
}

// TryApply is Apply for a change that may be refused.
func (s *Server) TryApply(id, boards string) error {
	s.T.Helper()
	g, err := game.Parse("game.toml", []byte("id = '"+id+"'\n"+boards))
	Must(s.T, err)
	return s.Command(func(a *app.App) error {
		_, err := a.Games.Apply(s.T.Context(), g)
		return err
	})
}

// StartSeason starts a season of one of g's boards.
func (s *Server) StartSeason(board string) {
	s.T.Helper()
	Must(s.T, s.Command(func(a *app.App) error {
		_, _, err := a.Games.StartSeason(s.T.Context(), "g", board)
		return err
	}))
}

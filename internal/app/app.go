// Package app puts the rules together on a database, for commands and for tests.
package app

import (
	"context"
	"time"

	"github.com/savestone/savestone/internal/account"
	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
	"github.com/savestone/savestone/internal/save"
	"github.com/savestone/savestone/internal/store"
	"github.com/savestone/savestone/internal/supporter"
	"github.com/savestone/savestone/internal/watch"
)

// App is every service, on one open database.
type App struct {
	DB         *store.DB
	Now        func() time.Time
	Games      *catalog.Catalog
	Players    *player.Service
	Boards     *board.Service
	Saves      *save.Service
	Supporters *supporter.Service
	Accounts   *account.Service
}

// Options says how to open an App.
type Options struct {
	store.Options
	// RankMemory is the rank index's budget in bytes.
	RankMemory int64
	Now        func() time.Time
}

// Open opens the database. The caller closes App.DB.
func Open(ctx context.Context, options Options) (*App, error) {
	db, err := store.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	hub, now := &watch.Hub{}, options.Now
	a := &App{DB: db, Now: now, Games: catalog.New(db.Catalog(), now), Players: player.New(db.Players(), hub, now)}
	a.Boards = board.New(db.Boards(), rank.NewMemory(db.ScanLadder, options.RankMemory), a.Games, a.Players, hub, now)
	a.Saves = save.New(db.Saves(), a.Players, now)
	a.Supporters = supporter.New(db.Supporters(), a.Players, now)
	a.Accounts = account.New(db.Accounts(), a.Games, a.Players, a.Boards, a.Saves)
	return a, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/store"
)

const (
	highestSeeded = 1_000_000
	stride        = 2_654_435_761 // a prime
)

func keyOf(n int) string { return fmt.Sprintf("bench-%030d", n) }

func request(from int, line, body string) string {
	return line + " HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer " + keyOf(from) +
		"\r\nContent-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body
}

func get(path string) func(*rand.Rand) string {
	return func(random *rand.Rand) string { return request(random.IntN(*entries), "GET /v1/games/bench/"+path, "") }
}

func workloads() []workload {
	var submitted atomic.Int64
	submit := func(random *rand.Rand) string {
		// Each score is a new best, so each is written. The stride visits players in a
		// scattered order, and keeps one player's scores from overtaking each other.
		n := submitted.Add(1)
		score := highestSeeded*(1+n/int64(*entries)) + random.Int64N(highestSeeded)
		return request(int(n*stride%int64(*entries)), "POST /v1/games/bench/scores", `{"scores":[{"board":"arcade","score":`+strconv.FormatInt(score, 10)+`}]}`)
	}
	return []workload{
		{"Own rank", get("ranks"), `"rank":`, 0.35},
		{"Ten rows around me", get("boards/arcade?around=me"), `"me":{`, 0},
		{"Top 100, with own row", get("boards/arcade?limit=100"), `"position":100,`, 0},
		{"Durable submit", submit, `"results":[{"board":"arcade","period":"s1","status":"stored"`, 0.15},
	}
}

// seed fills a new database through the same rules that the server runs.
func seed(ctx context.Context, data string) (err error) {
	if err := store.Create(ctx, data, false); err != nil {
		return err
	}
	a, err := app.Open(ctx, app.Options{Options: store.Options{Folder: data, Log: slog.Default()}, RankMemory: 1 << 30, Now: time.Now})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.DB.Close()) }()
	g, err := game.Parse("the benchmark's game", []byte("id = 'bench'\n[boards.arcade]"))
	if err != nil {
		return err
	}
	if _, err := a.Games.Apply(ctx, g); err != nil {
		return err
	}
	if g, err = a.Games.Game(ctx, g.ID); err != nil {
		return err
	}
	submits, ctx := errgroup.WithContext(ctx)
	submits.SetLimit(1000)
	random := rand.New(rand.NewPCG(1, 0))
	for n := range *entries {
		submission := board.Submission{Board: "arcade", Score: strconv.Itoa(random.IntN(highestSeeded))}
		submits.Go(func() error {
			key, err := player.ParseKey(keyOf(n))
			if err == nil {
				_, err = a.Boards.Submit(ctx, player.Caller{Game: g, Key: key}, []board.Submission{submission})
			}
			return err
		})
	}
	return submits.Wait()
}

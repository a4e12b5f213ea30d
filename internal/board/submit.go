package board

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
	"github.com/savestone/savestone/internal/scoring"
)

// The limits of one submit.
const (
	MaxBatch     = 500
	maxIDBytes   = 128
	maxMetaBytes = 2048
)

// Submission is one score as a game sends it.
type Submission struct {
	Board string
	// Score is decimal text, because only the board knows its precision. With a Run, it may be empty.
	Score      string
	Run        *scoring.Run
	ID         string
	AchievedAt *int64
	Meta       []byte
	// Trusted is true of what the operator imports, which needs no run and no review.
	Trusted bool
	// Unreadable is why the transport could not read this item, if it could not.
	Unreadable error
}

// Status is what became of a submission.
type Status string

// The values of Status.
const (
	Stored   Status = "stored"
	Kept     Status = "kept"
	Held     Status = "held"
	Rejected Status = "rejected"
)

// Result answers one submission. A rejected one has only Board and Refusal.
type Result struct {
	Status        Status
	Board, Period string
	Family        *game.Family
	rank.Standing
	// Drift is the score that was claimed, less the one that its run is worth.
	Drift   int64
	Refusal *fault.Error

	ladder int64
}

// score is a submission that has passed the checks that need no storage.
type score struct {
	Submission
	family *game.Family
	period game.Period
	// value is the claimed score, unless it was worked out from a run.
	value, claimed int64
	// achievedAt is the server's time unless dated, which is when the device gave a time that has passed.
	achievedAt int64
	dated      bool
	now        time.Time
}

// Submit applies scores in order, and returns a result for each once they are durable.
func (s *Service) Submit(ctx context.Context, c player.Caller, submissions []Submission) ([]Result, error) {
	results := make([]Result, len(submissions))
	var me int64
	err := s.store.Write(ctx, func(tx Tx) error {
		// The game may have been applied again while this request was queued.
		g, err := s.games.Game(ctx, c.Game.ID)
		if err != nil {
			return err
		}
		if me, err = player.FindIn(tx, c); err != nil {
			return err
		}
		w := scoreWriter{s, tx, g, &me, func() error { return s.players.Ensure(tx, c, &me) }}
		for i, submission := range submissions {
			results[i], err = w.submit(ctx, submission)
			if refusal := fault.As(err); refusal != nil && refusal.Code != fault.RateLimited {
				results[i] = Result{Status: Rejected, Board: submission.Board, Refusal: refusal}
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range results {
		if r := &results[i]; r.Status != Rejected {
			if r.Standing, err = s.index.StandingWith(ctx, indexed(r.ladder, r.Family), me, r.Score); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func check(g *game.Game, submission Submission, now time.Time) (sc score, err error) {
	sc = score{Submission: submission, achievedAt: now.UnixMilli(), now: now}
	if sc.Unreadable != nil {
		return sc, sc.Unreadable
	}
	if sc.family, err = g.FamilyOf(sc.Board); err != nil {
		return sc, err
	}
	switch {
	case len(sc.ID) > maxIDBytes || strings.ContainsFunc(sc.ID, unicode.IsControl):
		return sc, fault.New(fault.BadRequest, "a score's id is at most %d bytes of plain text; a random UUID will do", maxIDBytes)
	case sc.ID == "" && sc.family.Keep == game.Sum:
		return sc, fault.New(fault.IDRequired, "board %q adds scores up, so each needs an id that tells a resend from a new score; add a random one", sc.Board)
	case len(sc.Meta) > maxMetaBytes:
		return sc, fault.New(fault.TooLarge, "meta is %d bytes, and the limit is %d; send less of it", len(sc.Meta), maxMetaBytes)
	case sc.AchievedAt != nil && *sc.AchievedAt < 0:
		return sc, fault.New(fault.BadRequest, "achieved_at is negative; send Unix milliseconds, or leave it out")
	case sc.AchievedAt != nil && *sc.AchievedAt <= sc.achievedAt:
		sc.achievedAt, sc.dated = *sc.AchievedAt, true
	}
	sc.period = sc.family.PeriodAt(time.UnixMilli(sc.achievedAt))
	err = sc.findValue()
	return sc, err
}

func (sc *score) findValue() (err error) {
	rule := sc.family.Scoring
	switch {
	case sc.Run == nil && rule != nil && rule.RequireRun && !sc.Trusted:
		return fault.New(fault.RunRequired, "board %q takes only scores that it works out itself; send the run", sc.Board)
	case sc.Run == nil || rule == nil && sc.Score != "":
		sc.value, err = sc.family.ParseScore(sc.Score)
		sc.claimed = sc.value
		return err
	}
	_, sc.value, err = sc.family.ScoreRun(sc.Board, sc.Run)
	sc.claimed = sc.value
	// A claim that cannot be read must not cost the player their run.
	if claim, isNumber := scoring.Number([]byte(sc.Score)); isNumber {
		if units, tooLarge := sc.family.Units(claim); tooLarge == nil {
			sc.claimed = units
		}
	}
	return err
}

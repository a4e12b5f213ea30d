// Package board holds the rules of leaderboards: what a score does to an entry, and what a reader sees.
package board

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/savestone/savestone/internal/cache"
	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
	"github.com/savestone/savestone/internal/watch"
)

const ladderCacheSize = 100_000

// Ladder is one board in one period. It is stored with its first score, and never changes.
type Ladder struct {
	Row, BoardRow         int64
	Family, Board, Period string
	// Held is true of the ladder beside the public one, on which scores wait for review.
	Held bool
}

// Entry is a player's score on a ladder.
type Entry struct {
	Ladder, Player int64
	Score          int64
	// Seq tells who reached a score first.
	Seq        int64
	AchievedAt int64
	// Meta is the game's own JSON, or nil.
	Meta []byte
	// HasRun says whether a run is stored. Run is the one to store, and is read only by EntryWithRun.
	HasRun bool
	Run    []byte
}

// Receipt records that a score with an id has been counted.
type Receipt struct {
	ID                      string
	BoardRow, Ladder, Score int64
}

// Reader is the storage that reading boards needs.
type Reader interface {
	Ladder(game int64, board, period string, held bool) (ladder Ladder, found bool, err error)
	Ladders(rows []int64) (map[int64]Ladder, error)
	LaddersOfGame(game int64) ([]Ladder, error)
	// LaddersOfKey returns a key's player and their ladders, or 0 if there are none.
	LaddersOfKey(game int64, key player.KeyHash) (owner int64, ladders []int64, err error)
	Entry(ladder, player int64) (entry Entry, found bool, err error)
	EntryWithRun(ladder, player int64) (Entry, error)
	EntriesOn(ladder int64) ([]Entry, error)
	Entries(ladder int64, players []int64) ([]Entry, error)
	EntriesOf(player int64) ([]Entry, error)
	ReceiptsOf(player int64) ([]Receipt, error)
	DriftByBoard(game int64) ([]DriftSummary, error)
	DriftOf(player int64) ([]Drift, error)
}

// Tx is the storage that changing boards needs.
type Tx interface {
	Reader
	player.Tx
	// BoardRow returns 0 for a board that has never had a score.
	BoardRow(game int64, board string) (int64, error)
	CountBoards(game int64, family string) (int64, error)
	AddBoard(game int64, family, board string) (int64, error)
	AddLadder(ladder Ladder) (int64, error)
	PutEntry(entry Entry) error
	DeleteEntry(entry Entry) error
	// CountedIn returns the ladder in which a score's id was counted, or 0.
	CountedIn(player, boardRow int64, id string) (ladder int64, err error)
	AddReceipt(player int64, receipt Receipt) error
	PutDrift(player, boardRow int64, drift Drift) error
	Bans(player, ladder int64) ([]Ban, error)
	AddBan(player int64, ban Ban) error
	// CopyScoreRecords gives one player's receipts and bans to another.
	CopyScoreRecords(from, into int64) error
	// NextSeq returns a number higher than any that it has returned before.
	NextSeq() int64
	Announce(subject string) error
}

// Store opens readers and transactions.
type Store interface {
	Read(ctx context.Context) Reader
	Write(ctx context.Context, change func(Tx) error) error
	Subscribe(changed func(subject string))
}

// Index ranks the stored entries. Its methods are those of rank.Memory.
type Index interface {
	Read(ctx context.Context, ladder rank.Ladder, q rank.Query) (rank.Page, error)
	Standing(ctx context.Context, ladder rank.Ladder, player int64) (rank.Standing, bool, error)
	StandingWith(ctx context.Context, ladder rank.Ladder, player, score int64) (rank.Standing, error)
	Put(ladder int64, row rank.Row)
	Remove(ladder, player int64)
	Drop(ladder int64)
}

// Service applies the rules about boards.
type Service struct {
	store   Store
	index   Index
	games   *catalog.Catalog
	players *player.Service
	hub     *watch.Hub
	now     func() time.Time

	laddersByName *cache.Cache[ladderName, Ladder]
	laddersByRow  *cache.Cache[int64, Ladder]
	held          atomic.Int64
}

type ladderName struct {
	game          int64
	board, period string
	held          bool
}

// New returns a Service.
func New(store Store, index Index, games *catalog.Catalog, players *player.Service, hub *watch.Hub, now func() time.Time) *Service {
	s := &Service{
		store: store, index: index, games: games, players: players, hub: hub, now: now,
		laddersByName: cache.New[ladderName, Ladder](ladderCacheSize),
		laddersByRow:  cache.New[int64, Ladder](ladderCacheSize),
	}
	store.Subscribe(s.announced)
	return s
}

// A command that changes a ladder announces it, so that a running server loads it afresh.
const ladderSubject = "ladder "

func announceLadder(tx Tx, ladder int64) error {
	return tx.Announce(ladderSubject + strconv.FormatInt(ladder, 10))
}

func (s *Service) announced(subject string) {
	if text, isLadder := strings.CutPrefix(subject, ladderSubject); isLadder {
		ladder, _ := strconv.ParseInt(text, 10, 64)
		s.index.Drop(ladder)
	}
	s.hub.Nudge(announcements)
}

// ladder finds a ladder that has been committed.
func (s *Service) ladder(ctx context.Context, name ladderName) (Ladder, bool, error) {
	return s.laddersByName.Get(name, func() (Ladder, bool, error) {
		return s.store.Read(ctx).Ladder(name.game, name.board, name.period, name.held)
	})
}

func indexed(ladder int64, family *game.Family) rank.Ladder {
	return rank.Ladder{ID: ladder, HighestIsBest: family.Order == game.Descending}
}

// The low bits of a note. The rest is the time, so that most pages need no query.
const (
	noteHasMeta = 1 << iota
	noteHasRun
	noteBits = iota
)

// IndexRow is an entry as the index holds it.
func IndexRow(e Entry, hasMeta bool) rank.Row {
	row := rank.Row{Player: e.Player, Score: e.Score, Seq: e.Seq, Note: e.AchievedAt << noteBits}
	if hasMeta {
		row.Note |= noteHasMeta
	}
	if e.HasRun {
		row.Note |= noteHasRun
	}
	return row
}

func (s *Service) putEntry(tx Tx, e Entry) error {
	tx.AfterCommit(func() {
		indexed := e
		indexed.HasRun = e.Run != nil
		s.index.Put(e.Ladder, IndexRow(indexed, e.Meta != nil))
		s.wakeWatchers(e)
	})
	return tx.PutEntry(e)
}

func (s *Service) deleteEntry(tx Tx, e Entry) error {
	tx.AfterCommit(func() {
		s.index.Remove(e.Ladder, e.Player)
		s.wakeWatchers(e)
	})
	return tx.DeleteEntry(e)
}

package rank

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
)

func sortedModel(rows map[int64]Row) []Ranked {
	var all []Ranked
	for i, row := range slices.SortedFunc(maps.Values(rows), func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Seq, b.Seq))
	}) {
		ranked := Ranked{row, i + 1, i + 1}
		if i > 0 && all[i-1].Score == row.Score {
			ranked.Rank = all[i-1].Rank
		}
		all = append(all, ranked)
	}
	return all
}

// The tree grows to three levels, drifts upward as real scores do, and empties again.
func TestTableAgreesWithSorting(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		const players = 6000
		model := map[int64]Row{}
		for player := range int64(seed) * players / 2 {
			model[player] = Row{Player: player, Score: random.Int64N(50), Seq: -player}
		}
		tab, _ := newTable(Ladder{HighestIsBest: true}, func(add func(Row)) error {
			for _, row := range model {
				add(row)
			}
			return nil
		})
		for step := int64(1); step <= 42_000; step++ {
			player := random.Int64N(players)
			if step > 36_000 {
				player = step % players
			}
			if step > 36_000 || random.IntN(10) == 0 {
				tab.remove(player)
				delete(model, player)
			} else {
				model[player] = Row{player, random.Int64N(200) + step/100 - 100, step, step}
				tab.put(model[player])
			}
			if step%1500 == 0 {
				checkTable(t, tab, sortedModel(model), random)
			}
		}
		if !tab.root.isLeaf() {
			t.Errorf("seed %d: an empty tree still has branches", seed)
		}
	}
}

func checkTable(t *testing.T, tab *table, want []Ranked, random *rand.Rand) {
	t.Helper()
	if got := tab.from(0, len(want)+1); !slices.Equal(got, want) {
		t.Fatalf("the %d rows differ from the %d sorted ones", len(got), len(want))
	}
	for range min(len(want), 50) {
		i := random.IntN(len(want))
		if got := tab.find(want[i].Player); *got != want[i] {
			t.Fatalf("find = %v, want %v", *got, want[i])
		}
		if got := tab.from(i, 100); !slices.Equal(got, want[i:min(i+100, len(want))]) {
			t.Fatalf("the page at %d differs", i)
		}
	}
}

func TestLoadingBlocksNoOtherLadderAndMissesNoChange(t *testing.T) {
	scanning, finish := make(chan struct{}), make(chan struct{})
	index := NewMemory(func(ladder int64, add func(Row)) error {
		add(Row{Player: 1, Score: 10, Seq: 1})
		if ladder == 1 {
			close(scanning)
			<-finish
		}
		add(Row{Player: 2, Score: 20, Seq: 2})
		return nil
	}, 1<<20)
	pages := make(chan Page)
	go func() {
		page, _ := index.Read(t.Context(), Ladder{ID: 1}, Query{Limit: 10})
		pages <- page
	}()
	<-scanning
	if other, err := index.Read(t.Context(), Ladder{ID: 2}, Query{Limit: 10}); err != nil || other.Total != 2 {
		t.Fatalf("the other ladder: %v, %v", other, err)
	}
	index.Put(1, Row{Player: 3, Score: 5, Seq: 3})
	index.Remove(1, 1)
	close(finish)
	want := []Ranked{{Row{Player: 3, Score: 5, Seq: 3}, 1, 1}, {Row{Player: 2, Score: 20, Seq: 2}, 2, 2}}
	if got := (<-pages).Rows; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestBudgetDropsTheLeastRecentlyRead(t *testing.T) {
	var loads atomic.Int64
	index := NewMemory(func(int64, func(Row)) error { loads.Add(1); return nil }, 2*bytesPerLadder)
	for i, step := range []struct{ ladder, loads int64 }{{1, 1}, {2, 2}, {1, 2}, {3, 3}, {1, 3}, {2, 4}} {
		if _, err := index.Read(t.Context(), Ladder{ID: step.ladder}, Query{}); err != nil || loads.Load() != step.loads {
			t.Fatalf("read %d: %d loads, want %d; %v", i, loads.Load(), step.loads, err)
		}
	}
}

func TestFailedLoadIsNeverReadAndIsTriedAgain(t *testing.T) {
	failure := errors.New("disk")
	index := NewMemory(func(_ int64, add func(Row)) error {
		add(Row{Player: 1})
		return failure
	}, 1<<20)
	if _, err := index.Read(t.Context(), Ladder{ID: 1}, Query{}); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	failure = nil
	if page, err := index.Read(t.Context(), Ladder{ID: 1}, Query{}); err != nil || page.Total != 1 {
		t.Fatalf("got %v, %v", page, err)
	}
}

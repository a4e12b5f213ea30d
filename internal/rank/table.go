package rank

import (
	"cmp"
	"math"
	"slices"
)

// table is one ladder's rows in order. It is not safe for concurrent use.
type table struct {
	// sign makes the best score the lowest key.
	sign   int64
	root   *node
	places map[int64]place
}

func newTable(ladder Ladder, scan func(add func(Row)) error) (*table, error) {
	t := &table{sign: 1}
	if ladder.HighestIsBest {
		t.sign = -1
	}
	var items []item
	if err := scan(func(row Row) { items = append(items, t.item(row)) }); err != nil {
		return nil, err
	}
	t.places = make(map[int64]place, len(items))
	for _, it := range items {
		t.places[it.player] = it.place
	}
	slices.SortFunc(items, func(a, b item) int { return a.compare(b.place) })
	t.root = build(items)
	return t, nil
}

func (t *table) item(row Row) item {
	return item{place{row.Score * t.sign, row.Seq}, row.Player, row.Note}
}

func (t *table) row(it item) Row { return Row{it.player, it.key * t.sign, it.seq, it.note} }

func (t *table) put(row Row) {
	if old, found := t.places[row.Player]; found {
		t.root = t.root.remove(old)
	}
	it := t.item(row)
	t.root = t.root.insert(it)
	t.places[row.Player] = it.place
}

func (t *table) remove(player int64) {
	if old, found := t.places[player]; found {
		t.root = t.root.remove(old)
		delete(t.places, player)
	}
}

func (t *table) countBetter(key int64) int {
	before, _ := t.root.seek(place{key, math.MinInt64})
	return before
}

func (t *table) find(player int64) *Ranked {
	p, found := t.places[player]
	if !found {
		return nil
	}
	before, it := t.root.seek(p)
	return &Ranked{t.row(it), t.countBetter(p.key) + 1, before + 1}
}

func (t *table) standing(player int64) (Standing, bool) {
	p, found := t.places[player]
	if !found {
		return Standing{}, false
	}
	return t.standingWith(player, p.key*t.sign), true
}

// standingWith ranks a score as though it were the player's entry.
func (t *table) standingWith(player, score int64) Standing {
	key := score * t.sign
	better := t.countBetter(key)
	s := Standing{Score: score, Rank: better + 1, Tied: t.countBetter(key+1) - better, Total: len(t.places)}
	own, found := t.places[player]
	if !found {
		s.Total++
	}
	if !found || own.key != key {
		s.Tied++
	}
	if found && own.key < key {
		s.Rank--
	}
	return s
}

func (t *table) read(q Query) Page {
	page := Page{Total: len(t.places), Viewer: t.find(q.Viewer)}
	switch {
	case q.Players != nil:
		page.Rows = t.listed(q.Players)
	case q.Around && page.Viewer != nil:
		centred := page.Viewer.Position - 1 - q.Limit/2
		page.Rows = t.from(max(0, min(centred, page.Total-q.Limit)), q.Limit)
	default:
		page.Rows = t.from(q.Offset, q.Limit)
	}
	return page
}

func (t *table) listed(players []int64) []Ranked {
	var rows []Ranked
	for _, player := range players {
		if row := t.find(player); row != nil {
			rows = append(rows, *row)
		}
	}
	slices.SortFunc(rows, func(a, b Ranked) int { return cmp.Compare(a.Position, b.Position) })
	return slices.Compact(rows)
}

func (t *table) from(offset, limit int) []Ranked {
	items := t.root.appendFrom(make([]item, 0, min(limit, len(t.places))), offset)
	rows := make([]Ranked, len(items))
	for i, it := range items {
		position := offset + i + 1
		rows[i] = Ranked{t.row(it), position, position}
		if i == 0 {
			rows[i].Rank = t.countBetter(it.key) + 1
		} else if it.key == items[i-1].key {
			rows[i].Rank = rows[i-1].Rank
		}
	}
	return rows
}

package api_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/apitest"
)

var modelSeeds = flag.Int("model-seeds", 4, "how many seeds TestBoardsMatchANaiveModel runs")

type object = map[string]any

type modelBoard struct {
	name, order, keep, reset string
	// unit is 100 on a board with two decimals.
	unit    float64
	seasons []time.Time
}

type modelEntry struct {
	player, score, reachedAt int
	achievedAt               time.Time
	meta                     any
}

// model is leaderboards done the slow, obvious way. It shares no code with the server.
type model struct {
	s       *apitest.Server
	random  *rand.Rand
	boards  []*modelBoard
	entries map[[2]string][]*modelEntry // by board and period
	counted map[string]string           // a score's period, by player, board and id
	devices []*apitest.Device
	ticks   int
}

const modelGraceHours = 30

var tokyo = time.FixedZone("", 9*60*60)

func TestBoardsMatchANaiveModel(t *testing.T) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, uint64(seed))
			for step := range 500 {
				// Steps dwell on a few boards at a time, so that each fills up and has ties.
				b := m.boards[(step/60*3+m.random.IntN(3))%len(m.boards)]
				switch roll := m.random.IntN(200); {
				case roll < 120:
					m.submit(b)
				case roll < 175:
					m.read(b)
				case roll < 188:
					m.readRanks()
				case roll < 196:
					m.s.Advance(time.Duration(m.random.ExpFloat64()*40) * time.Hour)
				case roll < 197:
					m.s.Advance(time.Minute)
					m.s.StartSeason(b.name)
					b.seasons = append(b.seasons, m.s.Now())
				case roll < 199:
					m.erase()
				default:
					m.s.RankMemory = 1 << m.random.IntN(24)
					m.s.Restart()
				}
			}
		})
	}
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{random: rand.New(rand.NewPCG(seed, 0)), entries: map[[2]string][]*modelEntry{}, counted: map[string]string{}}
	file := ""
	for _, order := range []string{"asc", "desc"} {
		for _, keep := range []string{"best", "latest", "sum"} {
			for _, reset := range []string{"never", "daily", "weekly", "monthly"} {
				b, decimals := &modelBoard{name: order + "-" + keep + "-" + reset, order: order, keep: keep, reset: reset, unit: 1}, 0
				if m.random.IntN(2) == 0 {
					b.unit, decimals = 100, 2
				}
				m.boards = append(m.boards, b)
				file += fmt.Sprintf("[boards.%s]\norder=%q\nkeep=%q\nreset=%q\ndecimals=%d\ntimezone='Asia/Tokyo'\ngrace_hours=%d\n", b.name, order, keep, reset, decimals, modelGraceHours)
			}
		}
	}
	m.random.Shuffle(len(m.boards), func(i, j int) { m.boards[i], m.boards[j] = m.boards[j], m.boards[i] })
	m.s = apitest.New(t, file)
	for player := range 8 {
		m.devices = append(m.devices, nil)
		m.join(player)
	}
	return m
}

func (m *model) join(player int) {
	m.ticks++
	m.devices[player] = m.s.Device(fmt.Sprint("key", m.ticks))
	m.devices[player].Do("PUT me/name", fmt.Sprintf(`{"name":"p%d"}`, player)).Has(`{}`)
}

func (m *model) erase() {
	player := m.random.IntN(len(m.devices))
	m.devices[player].Do("DELETE me").Has(`{}`)
	for ladder, entries := range m.entries {
		m.entries[ladder] = slices.DeleteFunc(entries, func(e *modelEntry) bool { return e.player == player })
	}
	m.join(player)
}

func (b *modelBoard) calendar(at time.Time) string {
	year, week := at.In(tokyo).ISOWeek()
	return map[string]string{"daily": at.In(tokyo).Format("2006-01-02"), "weekly": fmt.Sprintf("%d-W%02d", year, week), "monthly": at.In(tokyo).Format("2006-01")}[b.reset]
}

func (b *modelBoard) period(at time.Time) string {
	season := 1
	for _, start := range b.seasons {
		if !start.After(at) && b.calendar(start) == b.calendar(at) {
			season++
		}
	}
	if b.reset != "never" && season == 1 {
		return b.calendar(at)
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-s%d", b.calendar(at), season), "-")
}

func (b *modelBoard) better(x, y int) bool {
	return b.order == "asc" && x < y || b.order == "desc" && x > y
}

func (m *model) find(b *modelBoard, period string, player int) *modelEntry {
	for _, e := range m.entries[[2]string{b.name, period}] {
		if e.player == player {
			return e
		}
	}
	return nil
}

func (m *model) standing(b *modelBoard, period string, mine *modelEntry) object {
	rank, tied, all := 1, 0, m.entries[[2]string{b.name, period}]
	for _, e := range all {
		if b.better(e.score, mine.score) {
			rank++
		} else if e.score == mine.score {
			tied++
		}
	}
	return object{"board": b.name, "period": period, "score": float64(mine.score) / b.unit, "rank": rank, "tied": tied, "total": len(all)}
}

func (m *model) submit(b *modelBoard) {
	player := m.random.IntN(len(m.devices))
	var scores []string
	var want []object
	for range 1 + m.random.IntN(3) {
		score, id := m.random.IntN(7)-3, fmt.Sprint(m.random.IntN(12))
		item := object{"board": b.name, "score": float64(score) / b.unit, "id": id}
		at := m.s.Now()
		if m.random.IntN(3) == 0 {
			claimed := at.Add(time.Duration(10-m.random.IntN(70)) * time.Hour)
			if item["achieved_at"] = claimed.UnixMilli(); claimed.Before(at) {
				at = claimed
			}
		}
		if m.random.IntN(3) == 0 {
			item["meta"] = m.random.IntN(1000)
		}
		scores = append(scores, toJSON(item))
		want = append(want, m.apply(b, id, modelEntry{player: player, score: score, achievedAt: at, meta: item["meta"]}))
	}
	m.devices[player].Submit(scores...).Has("%s", toJSON(object{"results": want}))
}

func (m *model) apply(b *modelBoard, id string, sent modelEntry) object {
	receipt := m.devices[sent.player].Key + b.name + " " + id
	period, isResend := m.counted[receipt]
	if !isResend {
		period = b.period(sent.achievedAt)
		if graceBegan := m.s.Now().Add(-modelGraceHours * time.Hour); sent.achievedAt.Before(graceBegan) && b.period(graceBegan) != period {
			return object{"status": "rejected", "error": object{"code": "period_closed"}}
		}
	}
	if b.keep != "best" {
		m.counted[receipt] = period
	}
	m.ticks++
	sent.reachedAt = m.ticks
	entry, status := m.find(b, period, sent.player), "stored"
	switch {
	case entry == nil:
		entry = &sent
		m.entries[[2]string{b.name, period}] = append(m.entries[[2]string{b.name, period}], entry)
	case isResend, b.keep == "best" && !b.better(sent.score, entry.score), b.keep == "latest" && sent.achievedAt.Before(entry.achievedAt):
		status = "kept"
	default:
		if b.keep == "sum" {
			sent.score += entry.score
			sent.achievedAt = slices.MaxFunc([]time.Time{sent.achievedAt, entry.achievedAt}, time.Time.Compare)
		}
		if sent.score == entry.score {
			sent.reachedAt = entry.reachedAt
		}
		*entry = sent
	}
	result := m.standing(b, period, entry)
	result["status"] = status
	return result
}

func (m *model) rows(b *modelBoard, period string) []object {
	entries := slices.Clone(m.entries[[2]string{b.name, period}])
	slices.SortFunc(entries, func(x, y *modelEntry) int {
		return cmp.Or(m.standing(b, period, x)["rank"].(int)-m.standing(b, period, y)["rank"].(int), x.reachedAt-y.reachedAt)
	})
	rows := []object{}
	for i, e := range entries {
		standing := m.standing(b, period, e)
		rows = append(rows, object{"rank": standing["rank"], "position": i + 1, "name": fmt.Sprint("p", e.player), "score": standing["score"], "achieved_at": e.achievedAt.UnixMilli(), "meta": e.meta})
	}
	return rows
}

func (m *model) read(b *modelBoard) {
	viewer, limit := m.random.IntN(len(m.devices)), 1+m.random.IntN(6)
	query, period := fmt.Sprint("limit=", limit), b.period(m.s.Now())
	if m.random.IntN(4) == 0 {
		period = b.period(m.s.Now().Add(-time.Duration(m.random.IntN(100)) * time.Hour))
		query += "&period=" + period
	}
	all := m.rows(b, period)
	mine := slices.IndexFunc(all, func(row object) bool { return row["name"] == fmt.Sprint("p", viewer) })
	shown := all[:min(limit, len(all))]
	switch m.random.IntN(4) {
	case 0:
		offset := m.random.IntN(9)
		query, shown = fmt.Sprint(query, "&offset=", offset), all[min(offset, len(all)):min(offset+limit, len(all))]
	case 1:
		query += "&around=me"
		for first := 0; first+limit < len(all) && mine-first > limit/2; first++ {
			shown = all[first+1 : first+1+limit]
		}
	case 2:
		listed := map[any]string{}
		for range 3 {
			me := m.devices[m.random.IntN(len(m.devices))].Do("GET me")
			listed[me.Text("name")] = me.Text("player")
		}
		query += "&players=stranger," + strings.Join(slices.Sorted(maps.Values(listed)), ",")
		shown = slices.DeleteFunc(slices.Clone(all), func(row object) bool { return listed[row["name"]] == "" })
	}
	want := object{"board": b.name, "period": period, "total": len(all), "entries": shown, "me": nil}
	if mine >= 0 {
		want["me"] = all[mine]
	}
	m.devices[viewer].Do("GET boards/"+b.name+"?"+query).Has("%s", toJSON(want))
}

func (m *model) readRanks() {
	player, want := m.random.IntN(len(m.devices)), []object{}
	for _, b := range slices.SortedFunc(slices.Values(m.boards), func(x, y *modelBoard) int { return strings.Compare(x.name, y.name) }) {
		if entry := m.find(b, b.period(m.s.Now()), player); entry != nil {
			want = append(want, m.standing(b, b.period(m.s.Now()), entry))
		}
	}
	m.devices[player].Do("GET ranks").Has("%s", toJSON(object{"ranks": want}))
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

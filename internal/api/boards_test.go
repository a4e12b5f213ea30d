package api_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/savestone/savestone/internal/apitest"
)

const day = 24 * time.Hour

func TestEachScoreInABatchHasItsOwnResult(t *testing.T) {
	d := apitest.New(t, boards).Device("a")
	cases := [][2]string{
		{`{"board":"arcade","score":1e2,"achieved_at":"1.0e3"}`, `{"status":"stored","score":100,"rank":1,"tied":1,"total":1,"period":"s1"}`},
		{`{"board":"arcade","score":"100"}`, `{"status":"kept","score":100}`},
		{`{"board":"arcade","score":9007199254740991.0,"meta":{ "ship": "<b>" }}`, `{"status":"stored","score":9007199254740991}`},
		{`{"board":"lap","score":61.2345}`, `{"status":"stored","score":61.235}`},
		{`{"board":"stage.1","score":-5}`, `{"status":"stored","score":-5}`},
		{`{"board":"stage.1","score":0}`, `{"status":"stored","score":0}`},
		{`{"board":"club.a","score":1}`, `{"status":"stored"}`},
		{`{"board":"club.b","score":1}`, `{"status":"stored"}`},
		{`{"board":"club.c","score":1}`, `{"status":"rejected","error":{"code":"board_limit","retryable":true}}`},
		{`{"board":"club.a","score":2}`, `{"status":"stored"}`},
		{`{"board":"arcade","score":9007199254740992}`, `{"error":{"code":"score_out_of_range","retryable":false}}`},
		{`{"board":"arcade","score":1.5}`, `{"error":{"code":"score_invalid"}}`},
		{`{"board":"arcade","score":true}`, `{"error":{"code":"score_invalid"}}`},
		{`{"board":"lap","score":9.999}`, `{"error":{"code":"score_out_of_range"}}`},
		{`{"board":"lap","score":600.501}`, `{"error":{"code":"score_out_of_range"}}`},
		{`{"board":"coins","score":1}`, `{"error":{"code":"id_required"}}`},
		{`{"board":"coins","score":9007199254740991,"id":"a"}`, `{"status":"stored"}`},
		{`{"board":"coins","score":1,"id":"b"}`, `{"error":{"code":"score_out_of_range"}}`},
		{`{"board":"nope","score":1}`, `{"board":"nope","error":{"code":"board_unknown","retryable":true}}`},
		{`{"board":"arcade"}`, `{"board":"arcade","error":{"code":"bad_request"}}`},
		{`{"board":"arcade","score":1,"id":7}`, `{"error":{"code":"bad_request"}}`},
		{`{"board":"arcade","score":1,"achieved_at":-1}`, `{"error":{"code":"bad_request"}}`},
		{`{"board":"arcade","score":1,"meta":"\ud800"}`, `{"error":{"code":"bad_request"}}`},
		{`{"board":"arcade","score":1,"meta":"` + strings.Repeat("x", 2047) + `"}`, `{"error":{"code":"too_large"}}`},
		{`7`, `{"error":{"code":"bad_request"}}`},
	}
	var scores, results []string
	for _, c := range cases {
		scores, results = append(scores, c[0]), append(results, c[1])
	}
	d.Submit(scores...).Has(`{"results":[%s]}`, strings.Join(results, ","))
	d.Do("GET boards/arcade?limit=1e1").Has(`{"entries":[{"score":9007199254740991,"meta":{"ship":"<b>"}}]}`)
	d.Do("POST scores", "\ufeff", `{"scores":[]}`).Has(`{"results":[]}`)
}

func TestLateScoresCountWhereTheyWereAchieved(t *testing.T) {
	s := apitest.New(t, boards)
	d := s.Device("a")
	coins := func(id string, at time.Time) string {
		return fmt.Sprintf(`{"board":"coins","score":5,"id":%q,"achieved_at":%d}`, id, at.UnixMilli())
	}
	d.Submit(coins("future", apitest.Start.Add(100*day))).Has(`{"results":[{"period":"2026-W11","score":5}]}`)
	s.Advance(7 * day)
	d.Submit(coins("late", apitest.Start), coins("future", apitest.Start.Add(100*day))).
		Has(`{"results":[{"status":"stored","period":"2026-W11","score":10},{"status":"kept","period":"2026-W11","score":10}]}`)
	d.Do("GET boards/coins").Has(`{"period":"2026-W12","total":0,"me":null}`)
	d.Do("GET boards/coins?period=previous").Has(`{"period":"2026-W11","me":{"score":10}}`)
	d.Do("GET boards/coins?period=2026-W01").Has(`{"total":0}`)
	d.Do("GET ranks").Has(`{"ranks":[]}`)
	s.Advance(7 * day)
	d.Submit(coins("too late", apitest.Start), coins("late", apitest.Start)).
		Has(`{"results":[{"error":{"code":"period_closed","retryable":false}},{"status":"kept"}]}`)
}

func TestRulesAndChangesToThemShowAtOnce(t *testing.T) {
	s := apitest.New(t, boards)
	d := s.Device("a")
	s.Device("").Do("GET rules").Has(`{"boards":{
		"lap":{"order":"asc","keep":"best","decimals":3,"min_score":10,"max_score":600.5,"period":"s1"},
		"coins":{"period":"2026-W11","period_starts_at":1773014400000,"period_ends_at":1773619200000},
		"stage":{"dimensions":[{"name":"n","min":1,"max":3}]}}}`)
	d.Score("arcade", 7)

	s.Apply("g", "[boards.fresh]")
	d.Do("GET boards/arcade").Refused(404, "board_unknown")
	d.Do("GET ranks").Has(`{"ranks":[]}`)
	d.Do("GET rules").Has(`{"boards":{"arcade":null,"fresh":{}}}`)
	for _, change := range []string{"order = 'asc'", "keep = 'sum'", "decimals = 1", "dimensions = [{ name = 'n' }]"} {
		if err := s.TryApply("g", "[boards.added]\n[boards.arcade]\n"+change); err == nil || !strings.Contains(err.Error(), "change board arcade") {
			t.Errorf("%s on a hidden board with scores: %v", change, err)
		}
	}
	d.Do("GET boards/added").Refused(404, "board_unknown")

	s.Apply("g", "[boards.arcade]\n[boards.fresh]\norder = 'asc'")
	s.Advance(time.Second)
	s.StartSeason("arcade")
	d.Do("GET boards/arcade").Has(`{"period":"s2","total":0}`)
	d.Do("GET boards/arcade?period=s1").Has(`{"me":{"score":7}}`)
}

func TestEmptiedBoardCanChangeItsOrder(t *testing.T) {
	s := apitest.New(t, "[boards.b]")
	s.Device("tester").Score("b", 1)
	s.Device("tester").Do("DELETE me").Has(`{}`)
	s.Apply("g", "[boards.b]\norder = 'asc'")
	s.Device("a").Score("b", 2)
	s.Device("b").Score("b", 1)
	s.Device("").Do("GET boards/b").Has(`{"entries":[{"score":1},{"score":2}]}`)
}

// hold starts a held request for ranks, and returns once the server has nothing left to do but wait.
func hold(d *apitest.Device) <-chan apitest.Reply {
	version := d.Do("GET ranks").Text("version")
	replies := make(chan apitest.Reply, 1)
	go func() { replies <- d.Do("GET ranks?wait=30&since=" + version) }()
	synctest.Wait()
	return replies
}

// Time in a synctest bubble is fake, so these tests measure no speed.
func inBubble(t *testing.T, test func(t *testing.T, s *apitest.Server)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, apitest.New(t, boards))
		time.Sleep(time.Minute)
	})
}

func answered(t *testing.T, replies <-chan apitest.Reply) apitest.Reply {
	t.Helper()
	select {
	case reply := <-replies:
		return reply
	case <-time.After(2 * time.Second):
		t.Fatal("the request is still held")
		return apitest.Reply{}
	}
}

func TestRanksAreHeldUntilOneChanges(t *testing.T) {
	inBubble(t, func(t *testing.T, s *apitest.Server) {
		me, rival := s.Device("me"), s.Device("rival")
		held := hold(me)
		me.Score("arcade", 10)
		answered(t, held).Has(`{"ranks":[{"board":"arcade","rank":1}]}`)

		held = hold(me)
		rival.Score("arcade", 5)
		rival.Score("arcade", 10)
		if time.Sleep(5 * time.Second); len(held) > 0 {
			t.Fatal("answered though no score or rank of the player differs")
		}
		rival.Score("arcade", 11)
		answered(t, held).Has(`{"next_in_ms":1000,"ranks":[{"rank":2,"total":2}]}`)

		held = hold(me)
		me.Score("stage.2", 1)
		answered(t, held).Has(`{"ranks":[{"board":"arcade"},{"board":"stage.2"}]}`)
		me.Do("GET ranks?family=stage").Has(`{"ranks":[{"board":"stage.2"}]}`)

		held = hold(me)
		s.Advance(time.Second)
		s.StartSeason("stage")
		answered(t, held).Has(`{"ranks":[{"board":"arcade"}]}`)

		began := time.Now()
		(<-hold(me)).Has(`{"next_in_ms":0,"ranks":[{"rank":2}]}`)
		if waited := time.Since(began); waited != 30*time.Second {
			t.Errorf("waited %v", waited)
		}

		held = hold(me)
		me.Do("DELETE me").Has(`{}`)
		answered(t, held).Refused(410, "key_revoked")
	})
}

func TestHeldRanksEndWithThePeriodTheLimitOrTheServer(t *testing.T) {
	inBubble(t, func(t *testing.T, s *apitest.Server) {
		stopping := make(chan struct{})
		s.Options.Stopping = stopping
		s.Restart()
		me := s.Device("me")
		s.Advance(4*day + 12*time.Hour - time.Second)
		me.Submit(`{"board":"coins","score":1,"id":"a"}`)
		held := hold(me)
		s.Advance(time.Second)
		answered(t, held).Has(`{"ranks":[]}`)

		for range 8 {
			held = hold(me)
		}
		answered(t, hold(me)).Has(`{"next_in_ms":5000}`)
		close(stopping)
		answered(t, held).Has(`{"ranks":[]}`)
	})
}

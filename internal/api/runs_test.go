package api_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
)

func readVectors(t *testing.T, name string, into any) {
	text, err := os.ReadFile("../../spec/" + name)
	apitest.Must(t, err)
	apitest.Must(t, json.Unmarshal(text, into))
}

func TestActionVectors(t *testing.T) {
	var vectors struct {
		Rule  map[string]json.RawMessage
		Cases []struct {
			Name    string
			Actions json.RawMessage
			Count   int
		}
	}
	readVectors(t, "actions.json", &vectors)
	rule := vectors.Rule
	s := apitest.New(t, fmt.Sprintf("[boards.b.scoring]\nformula = 'actions'\nmerge = %s\nfree = %s\nrestart = %s", rule["merge"], rule["free"], rule["restart"]))
	s.Device("").Do("GET rules").Has(`{"boards":{"b":{"scoring":%s}}}`, toJSON(rule))
	for i, c := range vectors.Cases {
		if got := s.Device(fmt.Sprint(i)).Submit(`{"board":"b","run":{"actions":` + string(c.Actions) + `}}`).Get("results.0.score"); got != float64(c.Count) {
			t.Errorf("%s: counted %v, want %d", c.Name, got, c.Count)
		}
	}
}

func runOf(actions int, stats string) string {
	return fmt.Sprintf(`{"actions":[%s],"stats":%s}`, strings.TrimSuffix(strings.Repeat(`{"type":"wait"},`, actions), ","), stats)
}

func TestFormulaVectors(t *testing.T) {
	var vectors struct {
		Cases []struct {
			Formula, Error     string
			Tree, Stats, Score json.RawMessage
			Decimals, Actions  int
			Constants          map[string]float64
		}
	}
	readVectors(t, "formulas.json", &vectors)
	file := ""
	for i, c := range vectors.Cases {
		file += fmt.Sprintf("[boards.b%d]\ndecimals = %d\nscoring.formula = %q\n", i, c.Decimals, c.Formula)
		for name, value := range c.Constants {
			file += fmt.Sprintf("scoring.constants.%s = %v\n", name, value)
		}
	}
	d := apitest.New(t, file).Device("a")
	rules := d.Do("GET rules")
	for i, c := range vectors.Cases {
		rules.Has(`{"boards":{"b%d":{"scoring":{"tree":%s}}}}`, i, c.Tree)
		reply := d.Submit(fmt.Sprintf(`{"board":"b%d","run":%s}`, i, runOf(c.Actions, string(c.Stats))))
		if c.Error != "" {
			reply.Has(`{"results":[{"error":{"code":%q}}]}`, c.Error)
		} else {
			reply.Has(`{"results":[{"score":%s}]}`, c.Score)
		}
	}
}

const scoredBoards = `
[boards.plain]
[boards.free]
scoring.formula = "1000 - 10 * actions - damage / hits"
[boards.strict]
scoring = { formula = "actions", require_run = true }
`

func TestABadRunRejectsOnlyItsOwnItem(t *testing.T) {
	d := apitest.New(t, scoredBoards).Device("a")
	for item, want := range map[string][2]string{
		`"board":"free","run":` + runOf(1, `{"damage":1,"hits":0}`):                        {"run_invalid", "divides by zero, since hits is 0"},
		`"board":"free","run":` + runOf(1, `{"hits":1}`):                                   {"run_invalid", `"damage"`},
		`"board":"free","run":` + runOf(1, `{"damage":1e308,"hits":1e-308}`):               {"run_invalid", "not finite"},
		`"board":"free","run":` + runOf(1, `{"damage":1e999,"hits":1}`):                    {"run_invalid", "finite number"},
		`"board":"free","run":` + runOf(10_001, `{}`):                                      {"too_large", "10000"},
		`"board":"free","run":` + runOf(1, `{"notes":"`+strings.Repeat("x", 300_000)+`"}`): {"too_large", "262144"},
		`"board":"free","run":{"stats":{}}`:                                                {"run_invalid", "actions"},
		`"board":"free","run":{"actions":[{"type":"a"},{"unit":"a"}]}`:                     {"run_invalid", "action 2"},
		`"board":"plain","run":{"actions":[]}`:                                             {"run_invalid", "no formula"},
		`"board":"strict","score":5`:                                                       {"run_required", "send the run"},
	} {
		reply := d.Submit("{"+item+"}", `{"board":"plain","score":1}`).Has(`{"results":[{"error":{"code":%q,"retryable":false}},{"score":1}]}`, want[0])
		if message := reply.Text("results.0.error.message"); !strings.Contains(message, want[1]) {
			t.Errorf("%.80s: the message %q lacks %q", item, message, want[1])
		}
	}
}

func TestTheBestRunIsKeptAsAReplay(t *testing.T) {
	s := apitest.New(t, scoredBoards)
	d, anyone := s.Device("a"), s.Device("")
	best := `{"seed":7,"actions":[{"type":"move","to":[1,2]}],"stats":{"damage":0,"hits":1}}`
	d.Submit(`{"board":"free","score":1000,"run":`+best+`}`, `{"board":"free","score":950,"run":`+runOf(5, `{"damage":0,"hits":1}`)+`}`).
		Has(`{"results":[{"status":"stored","score":990,"drift":10},{"status":"kept","score":990,"drift":null}]}`)

	owner := s.Device("owner")
	owner.Submit(`{"board":"free","run":` + runOf(9, `{"damage":0,"hits":1}`) + `}`)
	replay := "GET boards/free/runs/" + d.Do("POST recovery", owner.TurnOnRecovery()).Text("player")
	for range 2 {
		anyone.Do("GET boards/free").Has(`{"entries":[{"score":990,"has_run":true}]}`)
		anyone.Do(replay).Has(`{"score":990,"run":%s}`, best)
		s.Restart()
	}
	d.Do("GET me/export").Has(`{"scores":[{"run":%s}]}`, best)

	d.Score("free", 995)
	anyone.Do("GET boards/free").Has(`{"entries":[{"score":995,"has_run":null}]}`)
	anyone.Do(replay).Refused(404, "run_unknown")
	anyone.Do("GET boards/free/runs/%ff").Refused(404, "run_unknown")

	leaver := s.Device("leaver")
	leaver.Submit(`{"board":"free","score":1,"run":` + best + `}`)
	leaver.Do("GET me/export").Has(`{"drift":[{"board":"free","claimed":1,"scored":990}]}`)
	leaver.Do("DELETE me").Has(`{"erased":true}`)
}

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/apitest"
)

const (
	relative = "max(0, round(10000 - 5000 * damage / team_max_hp - 3000 * max(0, actions - expected_actions) / expected_actions))"
	flat     = "max(0, 10000 - 100 * damage - 200 * actions)"
	merging  = `merge = [["move", "attack"]]`
)

func stages(formula, more string) string {
	return fmt.Sprintf("[boards.stage]\nhold_margin = 500\ndimensions = [{ name = 'n', min = 1, max = 2 }]\n[boards.stage.scoring]\nformula = %q\n%s\n", formula, more)
}

func gameFile(t *testing.T, boards string) string { return write(t, "game.toml", "id = 'g'\n"+boards) }

// strikes is a run in which a unit walks up to an enemy and hits it, some number of times.
func strikes(count, damage int) string {
	actions := strings.Repeat(`{"type":"move","unit":"a"},{"type":"attack","unit":"a"},`, count)
	return fmt.Sprintf(`{"actions":[%s],"stats":{"damage":%d}}`, strings.TrimSuffix(actions, ","), damage)
}

// solved is a solver's output, in which each strike was one action.
func solved(t *testing.T, firstTarget, secondTarget int) string {
	const line = `{"board":"stage.%d","target":%d,"constants":{"team_max_hp":%d,"expected_actions":%d},"run":%s}` + "\n"
	return write(t, "targets.jsonl", fmt.Sprintf(line, 1, firstTarget, 30, 4, strikes(4, 6))+fmt.Sprintf(line, 2, secondTarget, 200, 40, strikes(40, 80)))
}

func TestCheckCatchesAGameAndASolverThatCountDifferently(t *testing.T) {
	targets := solved(t, 9000, 8000)
	run(t, failed, args("targets", "check", "--game-file", gameFile(t, stages(relative, "")), targets),
		"stage.1: its reference run counts 8 actions and scores 6000, which does not reach its target of 9000", "stage.2: its reference run counts 80")
	run(t, succeeded, args("targets", "check", "--game-file", gameFile(t, stages(relative, merging)), targets), "No problems in 2 targets")
}

func TestCheckCatchesTargetsClampedToTheFloor(t *testing.T) {
	output := run(t, failed, args("targets", "check", "--game-file", gameFile(t, stages(flat, merging)), solved(t, 8600, 0)), "stage.2: its target of 0 sits on the formula's floor")
	if strings.Contains(output, "stage.1") {
		t.Errorf("the early stage is blamed too:\n%s", output)
	}
}

func TestCheckCatchesMissingAndImpossibleTargets(t *testing.T) {
	check := func(boards, targets string) []string {
		return args("targets", "check", "--game-file", gameFile(t, boards), "--targets", write(t, "targets.csv", targets))
	}
	run(t, failed, check(stages(flat, ""), "board,target\nstage.1,9000"), "stage.2: it has no target")
	run(t, failed, check(stages(relative, ""), "board,target,team_max_hp\nstage.1,9000,30\nstage.2,9000,"), "stage.2: it lacks the constant team_max_hp")
	run(t, failed, check("[boards.b]\norder = 'asc'\nscoring.formula = 'min(99, actions)'", "board,target\nb,99"), "b: its target of 99 sits on the formula's floor")
	run(t, failed, check("[boards.b]\nscoring.formula = '100 - actions'", "board,target\nb,101"), "beyond the 100")
	run(t, failed, check("[boards.b]\nscoring.formula = 'max(0, 100 - damage) * alive / team'", "board,target\nb,0"), "sits on the formula's floor")
	run(t, failed, check("[boards.b]\nscoring.formula = '100 - actions / par'", "board,target,par\nb,9,0"), "divide by zero")
	run(t, succeeded, check("[boards.b]\nscoring.formula = '100 - actions / par'", "board,target,parr\nb,9,1"), "must have the stats [par]")
	run(t, failed, check("[boards.b]", `{"board":"b","target":1,"reference":{"actions":[]}}`), `"reference" would be ignored`)
	run(t, failed, check(stages(relative, ""), "board,target,run\nstage.1,5,\"{\"\"actions\"\":[]}\""), `cannot be scored: the formula needs "damage"`)
	run(t, failed, check(stages(relative, ""), "board,target,team_max_hp\nstage.3,5,1\nstage.1,5,lots\nstage.2,5,1\nstage.2,6,1"),
		"line 2: there is no board", `line 3: the constant team_max_hp is "lots"`, "line 5: stage.2 is listed twice")
	run(t, failed, args("targets", "check", "--game-file", gameFile(t, stages("1 +* 2", ""))), "line 6: the formula cannot be read: at character 4")
}

func TestScoreAnswersEachLineAsItArrives(t *testing.T) {
	targets := write(t, "targets.csv", "Board;Team Max HP;expected_actions;note\nstage.1;30;4;easy\n")
	questions, ask := io.Pipe()
	answers, answer := io.Pipe()
	status := make(chan int)
	command := args("score", "--game-file", gameFile(t, stages(relative, merging)), "--targets", targets)
	go func() { status <- Run(t.Context(), command, questions, answer, io.Discard) }()
	lines := bufio.NewScanner(answers)
	for _, c := range [][2]string{
		{"\ufeff" + `{"board":"stage.1","run":` + strikes(5, 6) + "}\r", `{"board":"stage.1","actions":5,"score":8250}`},
		{`{"board":"stage.2","run":` + strikes(5, 6) + "}", `{"board":"stage.2","error":{"code":"run_invalid"`},
		{`not JSON`, `{"board":"","error":{"code":"bad_request"`},
		{"\n" + `{"board":"stage.1","run":` + strikes(0, 0) + "}", `{"board":"stage.1","actions":0,"score":10000}`},
	} {
		fmt.Fprintln(ask, c[0])
		if lines.Scan(); !strings.HasPrefix(lines.Text(), c[1]) {
			t.Errorf("got %s, want %s", lines.Text(), c[1])
		}
	}
	ask.Close()
	if got := <-status; got != failed {
		t.Errorf("the exit status is %d", got)
	}
}

func TestScoreWarnsOfAMisspeltAction(t *testing.T) {
	var output strings.Builder
	line := strings.NewReader(`{"board":"stage.1","run":` + strings.Replace(strikes(1, 0), "attack", "Attack", 1) + "}")
	Run(t.Context(), args("score", "--game-file", gameFile(t, stages(flat, merging))), line, &output, &output)
	if !strings.Contains(output.String(), "line=1 type=Attack rule=attack") || !strings.Contains(output.String(), `"actions":2`) {
		t.Errorf("got %s", &output)
	}
}

// withTargets returns a server with targets of 9000 and 8000, and a way to write commands for it.
func withTargets(t *testing.T) (*apitest.Server, func(...string) []string) {
	s := apitest.New(t, stages(relative, merging))
	command := func(words ...string) []string { return append(words, "--data", s.Folder, "--game", "g") }
	run(t, succeeded, command("targets", "apply", solved(t, 9000, 8000)), "Applied 2 boards, with the constants [expected_actions team_max_hp]")
	return s, command
}

func play(d *apitest.Device, count, damage int) apitest.Reply {
	return d.Submit(`{"board":"stage.1","run":` + strikes(count, damage) + `}`)
}

func TestTargetsShowInBoardsAndInBundledRules(t *testing.T) {
	s, command := withTargets(t)
	s.Device("").Do("GET boards/stage.2").Has(`{"target":8000,"total":0}`)
	served := s.Device("").Do("GET rules").Has(`{"boards":{"stage":{"targets":{"stage.1":{"target":9000,"constants":{"team_max_hp":30},"run":null}}}}}`)
	path := filepath.Join(t.TempDir(), "rules.json")
	for _, source := range [][]string{command("rules", path), args("rules", path, "--game-file", gameFile(t, stages(relative, merging)), "--targets", solved(t, 9000, 8000))} {
		run(t, succeeded, source)
		var bundled struct{ Boards json.RawMessage }
		text, err := os.ReadFile(path)
		apitest.Must(t, err)
		apitest.Must(t, json.Unmarshal(text, &bundled))
		served.Has(`{"boards":%s}`, bundled.Boards)
		if !strings.Contains(string(text), `"team_max_hp": 200`) {
			t.Errorf("%v wrote no constants", source)
		}
	}
	run(t, succeeded, args("game", "apply", "--data", s.Folder, gameFile(t, stages(relative, ""))), "scoring.merge", "rescore", "finds 2 problems")
}

func TestDriftIsRecordedByBoard(t *testing.T) {
	s, command := withTargets(t)
	run(t, succeeded, command("drift"), "No game has")
	for _, label := range []string{"a", "a", "b"} {
		s.Device(label).Submit(`{"board":"stage.1","score":6000,"run":` + strikes(4, 6) + `}`).Has(`{"results":[{"score":9000,"drift":-3000}]}`)
	}
	if output := run(t, succeeded, command("drift")); !regexp.MustCompile(`stage.1 +2 .* 6000 +9000 +-3000\n$`).MatchString(output) {
		t.Errorf("got\n%s", output)
	}
}

func TestRescoreIsNotUndoneByAResend(t *testing.T) {
	s, command := withTargets(t)
	hasty, careful, old := s.Device("hasty"), s.Device("careful"), s.Device("no-run")
	play(hasty, 4, 6).Has(`{"results":[{"score":9000}]}`)
	play(careful, 6, 0).Has(`{"results":[{"score":8500}]}`)
	old.Score("stage.1", 8700)
	hasty.Do("PUT me/name", `{"name":"Hasty"}`)
	s.Apply("g", stages("10000 - 300 * damage - 200 * actions", merging))

	output := run(t, succeeded, command("rescore", "--dry-run"), "Of 2 runs read, 2 entries would move")
	if !regexp.MustCompile(`8500 -> 8800 +3 -> 1 .*\n.* 9000 -> 7400 +1 -> 3 +\w+ Hasty\n`).MatchString(output) {
		t.Errorf("got\n%s", output)
	}
	hasty.Do("GET ranks").Has(`{"ranks":[{"score":9000,"rank":1}]}`)
	run(t, succeeded, command("rescore"), "2 entries moved")
	run(t, succeeded, command("rescore"), "0 entries moved")

	s.Advance(time.Since(apitest.Start) + time.Hour)
	hasty.Submit(
		`{"board":"stage.1","score":9000}`,
		fmt.Sprintf(`{"board":"stage.1","score":8900,"achieved_at":%d}`, apitest.Start.UnixMilli()),
		`{"board":"stage.1","score":9000,"run":`+strikes(4, 6)+`}`,
	).Has(`{"results":[{"error":{"code":"score_outdated","retryable":false}},{"error":{"code":"score_outdated"}},{"status":"kept","score":7400,"rank":3}]}`)
	newKey := s.Device("new-key")
	newKey.Score("stage.1", 9000)
	newKey.Do("POST recovery", hasty.TurnOnRecovery())
	hasty.Do("GET boards/stage.1").Has(`{"total":3,"me":{"score":7400,"has_run":true}}`)
	play(hasty, 5, 0).Has(`{"results":[{"status":"stored","score":9000}]}`)

	s.Apply("g", stages("turns", merging))
	run(t, failed, command("rescore"), "keep their old scores", `needs "turns"`)
	hasty.Do("GET ranks").Has(`{"ranks":[{"score":9000}]}`)
}

func TestOnlyItsPlayerSeesAHeldScoreUntilItIsApproved(t *testing.T) {
	s, command := withTargets(t)
	genius, cheat, other := s.Device("genius"), s.Device("cheat"), s.Device("other")
	play(other, 4, 3).Has(`{"results":[{"status":"stored","score":9500}]}`)
	play(genius, 4, 6)
	for range 2 {
		play(genius, 4, 1).Has(`{"results":[{"status":"held","score":9833,"rank":1,"total":2}]}`)
		cheat.Submit(`{"board":"stage.1","score":99999}`).Has(`{"results":[{"status":"held","rank":1,"total":3}]}`)
	}
	geniusID, cheatID := genius.Do("GET me").Text("player"), cheat.Do("GET me").Text("player")
	genius.Do("GET boards/stage.1?around=me").Has(`{"me":{"score":9833,"rank":1,"held":true}}`)
	genius.Do("GET ranks").Has(`{"ranks":[{"score":9833,"rank":1,"held":true}]}`)
	cheat.Do("GET ranks").Has(`{"ranks":[{"score":99999,"held":true}]}`)
	other.Do("GET boards/stage.1").Has(`{"total":2,"entries":[{"score":9500},{"score":9000}],"me":{"rank":1}}`)
	other.Do("GET boards/stage.1?players=" + cheatID).Has(`{"entries":[]}`)
	other.Do("GET boards/stage.1/runs/" + geniusID).Has(`{"score":9000}`)
	run(t, succeeded, command("review", "list", "--runs"), geniusID, cheatID, `"damage":1`)

	run(t, succeeded, command("review", "approve", "--board", "stage.1", "--player", geniusID), "Approved 9833")
	run(t, succeeded, command("review", "reject", "--board", "stage.1", "--player", cheatID), "Rejected 99999")
	run(t, failed, command("review", "reject", "--board", "stage.1", "--player", geniusID), "no held score")
	other.Do("GET boards/stage.1").Has(`{"entries":[{"score":9833,"held":null},{"score":9500}]}`)
	other.Do("GET boards/stage.1/runs/" + geniusID).Has(`{"run":{"stats":{"damage":1}}}`)
	play(genius, 4, 1).Has(`{"results":[{"status":"kept"}]}`)
	cheat.Submit(`{"board":"stage.1","score":99999}`).Has(`{"results":[{"error":{"code":"score_removed"}}]}`)
	cheat.Do("GET ranks").Has(`{"ranks":[]}`)
	run(t, succeeded, command("review", "list"), "No score is held")
}

func TestHeldScoresFollowTheRuleAndARejectionFollowsTheRun(t *testing.T) {
	s, command := withTargets(t)
	rejected, rescored, resent := s.Device("rejected"), s.Device("rescored"), s.Device("resent")
	for _, d := range []*apitest.Device{rejected, rescored, resent} {
		play(d, 4, 0).Has(`{"results":[{"status":"held","score":10000}]}`)
	}
	run(t, succeeded, command("review", "reject", "--board", "stage.1", "--player", rejected.Do("GET me").Text("player")))
	play(rejected, 3, 0).Has(`{"results":[{"status":"held","score":10000}]}`)

	s.Apply("g", stages("10000 - 200 * actions", merging))
	play(rejected, 4, 0).Has(`{"results":[{"error":{"code":"score_removed"}}]}`)
	play(resent, 4, 0).Has(`{"results":[{"status":"stored","score":9200}]}`)
	run(t, succeeded, command("rescore"))
	s.Device("").Do("GET boards/stage.1").Has(`{"entries":[{"score":9400},{"score":9200},{"score":9200}]}`)
	run(t, succeeded, command("review", "list"), "No score is held")
}

package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/savestone/savestone/internal/apitest"
)

// run wants a command to exit with a status, and its output to have each of some texts.
func run(t *testing.T, status int, args []string, texts ...string) string {
	t.Helper()
	var output bytes.Buffer
	if got := Run(t.Context(), args, strings.NewReader(""), &output, &output); got != status {
		t.Fatalf("%v: exit status %d, want %d\n%s", args, got, status, &output)
	}
	for _, text := range texts {
		if !strings.Contains(output.String(), text) {
			t.Errorf("%v: no %q in\n%s", args, text, &output)
		}
	}
	return output.String()
}

func args(words ...string) []string { return words }

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	apitest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func asUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestOnlyInitMakesADatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	path, _ := filepath.Abs(filepath.Join("data", "savestone.db"))
	gameFile := write(t, "game.toml", "id = 'g'")
	run(t, failed, args("serve", "--data", "data"), path, "savestone init")
	run(t, failed, args("game", "apply", "--data", "data", gameFile), path, "savestone init")
	run(t, failed, args("init", "--data", ""), "--data is empty")
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("%v was made", made)
	}
	run(t, succeeded, args("init", "--data", "data"), path)
	run(t, failed, args("init", "--data", "data"), "exists already")
	run(t, failed, args("dev", "--data", "data"), "not made by dev")
	run(t, failed, args("dev", "--listen", ":0"), "this machine only")
}

func TestGameApply(t *testing.T) {
	s := apitest.New(t, "[boards.arcade]")
	s.Device("a").Score("arcade", 1)
	apply := func(text string, flags ...string) []string {
		return append(args("game", "apply", "--data", s.Folder, write(t, "game.toml", text)), flags...)
	}
	const added = "id = 'g'\r\n[boards.arcade]\r\n[boards.lap]\r\n"
	run(t, succeeded, apply(added, "--dry-run"), "add board lap", "dry run")
	s.Device("").Do("GET boards/lap").Refused(404, "board_unknown")
	run(t, succeeded, apply(added), "add board lap")
	s.Device("").Do("GET boards/lap").Has(`{}`)
	run(t, succeeded, apply("\ufeff"+added), "No changes")
	run(t, succeeded, apply(asUTF16(added)), "No changes")
	run(t, failed, apply(added+"keep = 'all'\nordr = 1"), "game.toml, line 4", "game.toml, line 5")
	run(t, failed, apply("id = 'g'\n[boards.arcade]\norder = 'asc'", "--dry-run"), "order from desc to asc")
	run(t, failed, apply(strings.Repeat("#", 1<<20+1)), "limit of 1.0 MiB")
	run(t, succeeded, args("season", "start", "--data", s.Folder, "--game", "g", "--board", "arcade"), "period s2")
	run(t, failed, args("season", "start", "--data", s.Folder, "--game", "g", "--board", "nope"), "no board")
}

func TestAFlagBeatsAVariableBeatsTheFile(t *testing.T) {
	config := write(t, "savestone.toml", "data = 'from-file'\nrank-memory = '1GB'\nno-rate-limit = true\ntrusted-proxies = ['::1', '10.0.0.0/8']")
	run(t, failed, args("serve", "--config", config), filepath.Join(filepath.Dir(config), "from-file"))
	t.Setenv("SAVESTONE_CONFIG", config)
	run(t, failed, args("serve"), "from-file")
	t.Setenv("SAVESTONE_DATA", "from-variable")
	run(t, failed, args("serve"), "from-variable")
	run(t, failed, args("serve", "--data", "from-flag"), "from-flag")
	run(t, misused, args("serve", "--config", write(t, "typo.toml", "\nlisen = ':80'")), `line 2: unknown key "lisen"`)
	run(t, misused, args("serve", "--trusted-proxies", "caddy"), "10.0.0.0/8")
	run(t, misused, args("serve", "--config", write(t, "type.toml", "data = true")), "line 1: data must be text")
	run(t, misused, args("season", "start", "--game", "g", "--board", "b", "--config", write(t, "dry.toml", "dry-run = true")), "no dry run")
	t.Setenv("SAVESTONE_LISTEN", "")
	run(t, failed, args("serve"), "--listen is empty")
}

func TestImportReadsFilesAsPeopleSaveThem(t *testing.T) {
	s := apitest.New(t, "[boards.b]\nkeep = 'sum'\ndimensions = [{ name = 'n' }]")
	const clean = "name,score\nZoë,5\n\"Smith, J\",7\nAl,5\n"
	for i, text := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.NewReplacer("\n", "\r", "7", "7.0E+00").Replace(clean),
		asUTF16("name\tscore\nZoë\t5\nSmith, J\t7\nAl\t5"),
		"sep=;\nScore; Name ;Rank\n5;Zoë;2\n7.0;Smith, J;1\n\n5; Al\n;;\n",
	} {
		board := fmt.Sprint("b.", i)
		s.Device("a").Score(board, `6,"id":"mine"`)
		command := args("import", "--data", s.Folder, "--game", "g", "--board", board, write(t, "scores.csv", text))
		run(t, succeeded, command, "3 stored")
		run(t, succeeded, command, "0 stored")
		s.Device("").Do("GET boards/" + board).Has(`{"entries":[
			{"rank":1,"name":"Smith, J","score":7},{"rank":2,"name":null},{"rank":3,"name":"Zoë"},{"rank":3,"name":"Al","position":4}]}`)
	}
	run(t, succeeded, args("import", "--data", s.Folder, "--game", "g", "--board", "b.0", write(t, "more.csv", "name,score\nAl,500")), "1 stored")
	s.Device("").Do("GET boards/b.0?limit=1").Has(`{"entries":[{"name":"Al","score":505}]}`)
	s.Device("a").Do("PUT me/name", `{"name":"Zoë"}`).Has(`{"name":"Zoë"}`)
}

func TestImportOfABadFileStoresNothing(t *testing.T) {
	s := apitest.New(t, "[boards.b]\nkeep = 'sum'")
	for text, cause := range map[string]string{
		"":                                   "is empty",
		"Ada,5\n":                            "names the columns name and score",
		"name,score,score\nAda,5,6":          `two columns named "score"`,
		"name,score\nAda,5\nBob,1,200":       "line 3: cell 3 is under no column",
		"name,score\nAda,5\nBob,\"1,200\"":   `line 3: the score "1,200" is not a number`,
		"name;score\nAda;5\nBob;1.000":       "line 3: the point",
		"name,score\nAda,5\nBob,1.2346E+11":  "line 3: the score 1.2346E+11 looks rounded",
		"name,score\nAda,5\nZo\xeb,5":        "line 3: the text is not UTF-8",
		"name,score\nAda,5\nBob,6\nTotal,11": "line 4: \"Total\" has the sum",
		"name,score\nAda,9e15\nAda,9e15":     `line 3: the total of "Ada" is too large`,
		"name,score\nAda,5\n,5":              "line 3: a name has 1 to 32",
		"name,score\nAda,5\n\"Bob,5\nCy,1":   "line 3: extraneous or missing",
	} {
		run(t, failed, args("import", "--data", s.Folder, "--game", "g", "--board", "b", write(t, "scores.csv", text)), cause)
	}
	s.Device("").Do("GET boards/b").Has(`{"total":0}`)
}

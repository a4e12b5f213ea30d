package api_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/api"
	"github.com/savestone/savestone/internal/apitest"
	"github.com/savestone/savestone/spec"
)

const boards = `
[boards.arcade]
[boards.lap]
order = "asc"
decimals = 3
min_score = 10
max_score = 600.5
[boards.coins]
keep = "sum"
reset = "weekly"
[boards.mood]
keep = "latest"
[boards.stage]
dimensions = [{ name = "n", min = 1, max = 3 }]
[boards.club]
dimensions = [{ name = "community" }]
max_boards = 2
`

// Every reply in this package's tests is checked against the OpenAPI document,
// and a full run must have seen each operation succeed.
func TestMain(m *testing.M) {
	status := m.Run()
	if status != 0 || flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String()+flag.Lookup("test.list").Value.String() != "" {
		os.Exit(status)
	}
	for _, item := range apitest.Document().Paths.Map() {
		for _, operation := range item.Operations() {
			if _, checked := apitest.Succeeded.Load(operation.OperationID); !checked {
				fmt.Println("no test has checked a reply of", operation.OperationID)
				status = 1
			}
		}
	}
	os.Exit(status)
}

func TestOpenAPIListsEveryRouteAndIsServed(t *testing.T) {
	var documented []string
	for path, item := range apitest.Document().Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	slices.Sort(documented)
	if served := slices.Sorted(slices.Values(api.Routes())); !slices.Equal(served, documented) {
		t.Errorf("served %v\ndocumented %v", served, documented)
	}
	anyone := apitest.New(t, "").Device("")
	anyone.Do("GET /openapi.json").Has("%s", spec.OpenAPI)
	anyone.Do("GET /healthz").Has(`{"status":"ok","writable":true}`)
}

func TestPreflightAllowsTheKey(t *testing.T) {
	browser := apitest.New(t, "").Device("")
	browser.Header.Set("Access-Control-Request-Headers", "authorization,content-type")
	reply := browser.Do("OPTIONS saves/main")
	if reply.Status != 200 || reply.Header.Get("Access-Control-Allow-Headers") != "authorization,content-type" || !strings.Contains(reply.Header.Get("Access-Control-Allow-Methods"), "PUT") {
		t.Errorf("got %d %v", reply.Status, reply.Header)
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	s := apitest.New(t, boards)
	d := s.Device("a")
	for _, c := range []struct {
		request, body string
		status        int
		code, cause   string
	}{
		{"GET /", "", 404, "route_unknown", "/v1/games"},
		{"GET me/", "", 404, "route_unknown", ""},
		{"GET /v1/games/g//me", "", 404, "route_unknown", ""},
		{"GET saves/../me", "", 404, "route_unknown", ""},
		{"POST me", "", 405, "method_not_allowed", "DELETE, GET"},
		{"GET /v1/games/other/rules", "", 404, "game_unknown", "game apply"},
		{"GET boards/nope", "", 404, "board_unknown", "nope"},
		{"GET boards/stage.4", "", 404, "board_unknown", "1 to 3"},
		{"GET boards/%ff%00", "", 404, "board_unknown", ""},
		{"GET boards/arcade?limit=1001", "", 400, "bad_request", "1 to 1000"},
		{"GET boards/arcade?limit=0", "", 400, "bad_request", "limit"},
		{"GET boards/arcade?limit=1.5", "", 400, "bad_request", "whole number"},
		{"GET boards/arcade?limit=1&limit=2", "", 400, "bad_request", "more than once"},
		{"GET boards/arcade?offset=-1", "", 400, "bad_request", "offset"},
		{"GET boards/arcade?around=you", "", 400, "bad_request", "around=me"},
		{"GET boards/arcade?around=me&offset=5", "", 400, "bad_request", "one of them"},
		{"GET boards/arcade?period=s2", "", 404, "period_unknown", "s1"},
		{"GET boards/arcade?period=previous", "", 404, "period_unknown", "s1"},
		{"GET boards/arcade?period=%ff", "", 404, "period_unknown", "s1"},
		{"GET boards/arcade?limit=%zz", "", 400, "bad_request", "percent-encode"},
		{"GET ranks?wait=31", "", 400, "bad_request", "0 to 30"},
		{"GET ranks?family=nope", "", 404, "board_unknown", "nope"},
		{"POST scores", "", 400, "bad_request", `"scores" is missing`},
		{"POST scores", `[]`, 400, "bad_request", "object"},
		{"POST scores", `{"scores":{}}`, 400, "bad_request", "list"},
		{"POST scores", `{"scores":[{"board":"arcade","score":1}`, 400, "bad_request", "not valid"},
		{"POST scores", `{"scores":[{"board":"arcade","score":1}]}}`, 400, "bad_request", "not valid"},
		{"POST scores", `{"scores":[{"board":"arcade","score":1}],"scores":[]}`, 400, "bad_request", "one list"},
		{"PUT me/name", `{}`, 400, "bad_request", `"name" is missing`},
		{"PUT me/name", `{"name":5}`, 400, "bad_request", `"name" must be a JSON string`},
		{"PUT me/name", "{\"name\":\"\xff\"}", 400, "bad_request", "UTF-8"},
		{"PUT me/name", `{"name":"a\u200bb"}`, 422, "name_invalid", "U+200B"},
		{"PUT me/phrase", `{"phrase":"hunter2"}`, 422, "phrase_mistyped", ""},
		{"POST recovery", `{"phrase":""}`, 422, "phrase_mistyped", "20 letters"},
		{"DELETE me/devices/abc", "", 404, "device_unknown", ""},
		{"PUT saves/main", "x", 400, "bad_request", "version is missing"},
		{"PUT saves/main?version=a:0", "x", 400, "bad_request", "1 or more"},
		{"PUT saves/main?version=a-b:1", "x", 400, "bad_request", "letters and digits"},
		{"PUT saves/main?version=a:1,a:2", "x", 400, "bad_request", "twice"},
		{"PUT saves/main?version=a:1", "", 400, "bad_request", "empty"},
		{"PUT saves/main?version=a:1&progress=NaN", "x", 400, "bad_request", "progress"},
		{"PUT saves/main?version=a:1&saved_at=soon", "x", 400, "bad_request", "saved_at"},
		{"PUT saves/main?version=a:1&summary=%ff", "x", 400, "bad_request", "UTF-8"},
		{"PUT saves/main?version=a:1&summary=" + strings.Repeat("x", 1025), "x", 413, "too_large", "1024"},
		{"PUT saves/a%2Fb?version=a:1", "x", 400, "bad_request", "slot"},
		{"GET saves/main/%ff", "", 404, "save_unknown", ""},
	} {
		if message := d.Do(c.request, c.body).Refused(c.status, c.code).Text("error.message"); !strings.Contains(message, c.cause) {
			t.Errorf("%.60s: the message %q lacks %q", c.request, message, c.cause)
		}
	}
	d.Do("GET boards/nope").With(`{"error":{"retryable":true}}`)
	d.Do("GET boards/arcade?limit=0").With(`{"error":{"retryable":false}}`)
	d.Submit(`{"board":"nope","score":1}`).Has(`{"results":[{"status":"rejected"}]}`)
	if holds, err := s.DB.Contents(t.Context()); err != nil || holds.Players+holds.Scores+holds.Saves != 0 {
		t.Errorf("the database holds %+v, %v", holds, err)
	}
}

// endless repeats a text for ever, and counts what has been read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestLimitsAreEnforcedWithoutReadingEverything(t *testing.T) {
	d := apitest.New(t, boards+"[saves]\nmax_bytes = 1000").Device("a")
	for _, c := range []struct {
		request, start, rest string
		mostRead             int
	}{
		{"POST scores", `{"scores":[`, `{"board":"arcade","score":1},`, 64 << 10},
		{"POST scores", `{"scores":[{"meta":"`, "x", 4<<20 + 1},
		{"PUT me/name", `{"name":"`, "x", 16<<10 + 1},
		{"PUT saves/main?version=a:1", "", "x", 1001},
	} {
		rest := &endless{text: c.rest}
		d.Stream(c.request, io.MultiReader(strings.NewReader(c.start), rest)).Refused(413, "too_large")
		if rest.read > c.mostRead {
			t.Errorf("%s: read %d bytes", c.request, rest.read)
		}
	}
	declared := bytes.NewReader(make([]byte, 1001))
	d.Stream("PUT saves/main?version=a:1", declared).Refused(413, "too_large")
	if declared.Len() != 1001 {
		t.Error("a body that declared too large a length was read")
	}
	d.Do("PUT saves/main?version=a:1", strings.Repeat("x", 1000)).Has(`{"status":"stored"}`)
	d.Submit(slices.Repeat([]string{`{"board":"arcade","score":1}`}, 500)...).Has(`{}`)
	d.Submit(slices.Repeat([]string{`{"board":"arcade","score":1}`}, 501)...).Refused(413, "too_large")
}

func TestGamesAreBlindToEachOther(t *testing.T) {
	s := apitest.New(t, boards)
	s.Apply("other", boards)
	here, there := s.Device("a"), s.Device("a")
	there.Game = "other"
	here.Score("arcade", 5)
	id := here.Do("PUT me/name", `{"name":"Ada"}`).Text("player")
	hash := here.Do("PUT saves/main?version=a:1", "x").Text("current.hash")
	phrase := here.TurnOnRecovery()

	there.Do("GET me").Has(`{"player":null}`)
	there.Do("GET saves/main/"+hash).Refused(404, "save_unknown")
	there.Do("POST recovery", phrase).Refused(404, "phrase_unknown")
	there.Do("PUT me/name", `{"name":"Ada"}`).Has(`{"name":"Ada"}`)
	there.Score("arcade", 1)
	there.Do("GET boards/arcade?players=" + id).Has(`{"total":1,"entries":[]}`)
	there.Do("DELETE me").Has(`{"erased":true}`)
	here.Do("GET ranks").Has(`{"ranks":[{"score":5}]}`)
}

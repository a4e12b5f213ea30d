//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
)

func TestDevPrintsCurlLinesThatWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("install curl to run this test")
	}
	data := t.TempDir()
	for run := 1; run <= 2; run++ {
		p := start(t, "dev", "--data", data)
		var replies string
		for line := range strings.Lines(p.await(`(?s)\n(curl .*\n)\n`)[1]) {
			reply, err := exec.Command("sh", "-c", line).Output()
			if err != nil || !strings.HasPrefix(string(reply), "{") || strings.Contains(string(reply), `"error"`) {
				t.Errorf("%s gave %s, %v", line, reply, err)
			}
			replies += string(reply)
		}
		if strings.Count(replies, `"name":"Pilot`) != 1+run {
			t.Errorf("run %d gave\n%s", run, replies)
		}
		p.kill()
	}
}

func TestDevServesOwnGameInPlaceOfTheSampleWithItsID(t *testing.T) {
	gameFile := filepath.Join(t.TempDir(), "game.toml")
	apitest.Must(t, os.WriteFile(gameFile, []byte("id = 'drones'\n[boards.mine]"), 0o600))
	p := start(t, "dev", "--data", t.TempDir(), gameFile)
	path := p.await(`\ncurl http://[^/]+(\S+)`)[1]
	p.device("a").Do("GET " + path).Has(`{"boards":{"mine":{},"arcade":null}}`)
}

func TestFirstLogLineNamesTheDatabaseAndASecondServerIsRefused(t *testing.T) {
	data := initialised(t)
	first := serve(t, data)
	first.device("a").Score("arcade", 1)
	if output, err := exec.Command(binary, "serve", "--data", data, "--listen", "127.0.0.1:0").CombinedOutput(); err == nil || !strings.Contains(string(output), "another server") {
		t.Errorf("a second server gave %v: %s", err, output)
	}
	first.kill()
	id := first.await(` id=(\w+)`)[1]
	line, _, _ := strings.Cut(start(t, "serve", "--data", data, "--expect-database", id).log(), "\n")
	if want := regexp.QuoteMeta(filepath.Join(data, "savestone.db")) + " id=" + id + ".* games=1 players=1 scores=1 saves=0"; !regexp.MustCompile(want).MatchString(line) {
		t.Errorf("the first line is %s", line)
	}
}

func TestStoppingFinishesWhatIsUnderWay(t *testing.T) {
	data := initialised(t)
	p := serve(t, data)
	connection, err := net.Dial("tcp", p.address)
	apitest.Must(t, err)
	defer connection.Close()
	replies := bufio.NewReader(connection)
	wantStatus := func(want int) {
		reply, err := http.ReadResponse(replies, nil)
		apitest.Must(t, err)
		if err := reply.Body.Close(); reply.StatusCode != want || err != nil {
			t.Fatalf("got %s", reply.Status)
		}
	}
	fmt.Fprintf(connection, "PUT /v1/games/g/saves/main?version=a:1 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n", apitest.Key("a"))
	wantStatus(http.StatusContinue)
	apitest.Must(t, p.Process.Signal(syscall.SIGTERM))
	p.await("stopping")
	_, err = io.WriteString(connection, "save")
	apitest.Must(t, err)
	wantStatus(http.StatusOK)
	apitest.Must(t, p.Wait())
	if logs, _ := filepath.Glob(filepath.Join(data, "*-wal")); len(logs) > 0 {
		t.Errorf("a clean stop left %v", logs)
	}
	serve(t, data).device("a").Do("GET saves/main").Has(`{"current":{"size":4}}`)
}

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/apitest"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "savestone-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "savestone.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/savestone").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// initialised returns a data folder with the game g.
func initialised(t *testing.T) string {
	data, gameFile := t.TempDir(), filepath.Join(t.TempDir(), "game.toml")
	apitest.Must(t, os.WriteFile(gameFile, []byte("id = 'g'\n[boards.arcade]\n[boards.coins]\nkeep = 'sum'"), 0o600))
	for _, args := range [][]string{{"init"}, {"game", "apply", gameFile}} {
		if output, err := exec.Command(binary, append(args, "--data", data)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	return data
}

type process struct {
	*exec.Cmd
	t       *testing.T
	logPath string
	address string
}

func serve(t *testing.T, data string) *process {
	return start(t, "serve", "--data", data, "--no-rate-limit")
}

func start(t *testing.T, args ...string) *process {
	p := &process{Cmd: exec.Command(binary, append(args, "--listen", "127.0.0.1:0")...), t: t, logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.logPath)
	apitest.Must(t, err)
	defer log.Close()
	p.Stdout, p.Stderr, p.Dir = log, log, t.TempDir()
	apitest.Must(t, p.Start())
	t.Cleanup(p.kill)
	p.address = p.await(`url=http://(\S+) `)[1]
	return p
}

func (p *process) log() string {
	log, err := os.ReadFile(p.logPath)
	apitest.Must(p.t, err)
	return string(log)
}

// await waits for the log to match a pattern.
func (p *process) await(pattern string) []string {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.log()); match != nil {
			return match
		}
	}
	p.t.Fatalf("the log never matched %s:\n%s", pattern, p.log())
	return nil
}

// kill sends SIGKILL. Its errors only say that the process has ended.
func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p *process) device(label string) *apitest.Device {
	return &apitest.Device{T: p.t, Key: apitest.Key(label), Game: "g", Header: http.Header{}, Send: func(r *http.Request) *http.Response {
		sent := r.Clone(r.Context())
		sent.RequestURI, sent.URL.Scheme, sent.URL.Host = "", "http", p.address
		response, err := http.DefaultClient.Do(sent)
		apitest.Must(p.t, err)
		return response
	}}
}

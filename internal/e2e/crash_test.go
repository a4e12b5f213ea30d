package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
)

var kills = flag.Int("kills", 25, "how many times TestAcknowledgedWritesSurviveSIGKILL kills the server")

// writer makes numbered writes, one at a time, so the server must hold the last
// one acknowledged or the one after it.
type writer struct {
	label        string
	savesOnly    bool
	acknowledged int
}

func saveNumber(n int) string {
	random := make([]byte, 1+n*7919%40_000)
	_, _ = rand.NewChaCha8([32]byte{byte(n), byte(n >> 8)}).Read(random)
	return fmt.Sprint(n) + string(random)
}

// writeNext returns false once the server has gone.
func (w *writer) writeNext(t *testing.T, address string) bool {
	n := w.acknowledged + 1
	method, path, body := "POST", "scores", fmt.Sprintf(`{"scores":[{"board":"arcade","score":%d},{"board":"coins","score":1,"id":"%d"}]}`, n, n)
	if w.savesOnly {
		method, path, body = "PUT", fmt.Sprint("saves/main?version=w:", n), saveNumber(n)
	}
	request, _ := http.NewRequest(method, "http://"+address+"/v1/games/g/"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+apitest.Key(w.label))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	if reply, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		t.Errorf("write %d of %s: %s", n, w.label, reply)
		return false
	}
	w.acknowledged = n
	return true
}

func (w *writer) verify(t *testing.T, p *process) {
	d, held := p.device(w.label), 0
	if version, saved := d.Do("GET saves/main").Get("current.version").(string); saved {
		_, _ = fmt.Sscanf(version, "w:%d", &held)
		if got := d.Do(fmt.Sprintf("GET saves/main/%x", sha256.Sum256([]byte(saveNumber(held))))); string(got.Body) != saveNumber(held) {
			t.Fatalf("save %d of %s came back as %d %.100q", held, w.label, got.Status, got.Body)
		}
	}
	if ranks := d.Do("GET ranks"); ranks.Get("ranks.0") != nil {
		held = int(ranks.Get("ranks.0.score").(float64))
		// The sum shows that each earlier score was counted, and only once.
		ranks.Has(`{"ranks":[{"board":"arcade"},{"board":"coins","score":%d}]}`, held)
	}
	if held != w.acknowledged && held != w.acknowledged+1 {
		t.Fatalf("%s had write %d acknowledged, and the server holds %d", w.label, w.acknowledged, held)
	}
}

func TestAcknowledgedWritesSurviveSIGKILL(t *testing.T) {
	data, random := initialised(t), rand.New(rand.NewPCG(1, 0))
	writers := make([]*writer, 16)
	for i := range writers {
		writers[i] = &writer{label: fmt.Sprint("w", i), savesOnly: i%2 == 0}
	}
	p := serve(t, data)
	for range *kills {
		progress, killAfter := make(chan struct{}, 1<<16), 1+random.IntN(300)
		var writing sync.WaitGroup
		for _, w := range writers {
			writing.Go(func() {
				for w.writeNext(t, p.address) {
					progress <- struct{}{}
				}
			})
		}
		go func() { writing.Wait(); close(progress) }()
		for range progress {
			if killAfter--; killAfter == 0 {
				p.kill()
			}
		}
		if killAfter > 0 {
			t.Fatalf("the writers stopped before the kill:\n%s", p.log())
		}
		p = serve(t, data)
		for _, w := range writers {
			w.verify(t, p)
		}
	}
}

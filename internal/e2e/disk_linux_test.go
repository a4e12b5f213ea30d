package e2e

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/savestone/savestone/internal/apitest"
)

// A limit on the size of the server's files stands in for a full disk, which only root can make.
func TestAFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	data := initialised(t)
	p := serve(t, data)
	limitFiles := func(bytes uint64) {
		apitest.Must(t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	d := p.device("a")
	save := func(n int) apitest.Reply { return d.Do(fmt.Sprint("PUT saves/main?version=a:", n), saveNumber(n)) }
	score := func(n int) apitest.Reply { return d.Submit(fmt.Sprintf(`{"board":"arcade","score":%d}`, n)) }
	fill := func(write func(int) apitest.Reply) (acknowledged int) {
		for acknowledged < 1000 && write(acknowledged+1).Status == 200 {
			acknowledged++
		}
		write(acknowledged+1).Refused(503, "storage_full").With(`{"error":{"retryable":true}}`)
		return acknowledged
	}
	score(1)
	limitFiles(1 << 20)
	saves, scores := fill(save), fill(score)
	wantHeld := func(d *apitest.Device) {
		t.Helper()
		d.Do("GET saves/main").Has(`{"current":{"version":"a:%d"}}`, saves)
		d.Do("GET boards/arcade").Has(`{"entries":[{"score":%d}]}`, scores)
	}
	wantHeld(d)
	d.Do("GET /healthz").Has(`{"writable":false}`)
	p.await("level=ERROR.*storage_full")

	limitFiles(unix.RLIM_INFINITY)
	saves, scores = saves+1, scores+1
	save(saves).Has(`{"status":"stored"}`)
	score(scores).Has(`{"results":[{"status":"stored"}]}`)
	d.Do("GET /healthz").Has(`{"writable":true}`)
	p.kill()
	wantHeld(serve(t, data).device("a"))
}

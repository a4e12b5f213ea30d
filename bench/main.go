// Bench measures the built server beside a bare net/http handler. See README.md in this folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	entries     = flag.Int("entries", 1_000_000, "players on the board")
	duration    = flag.Duration("duration", 20*time.Second, "time given to each workload")
	connections = flag.Int("connections", 64, "requests under way at once")
	parent      = flag.String("in", "", "folder on the disk to measure (default: the temporary folder)")
	bare        = flag.Bool("bare", false, "be the bare server that the others are compared with")
)

const rounds = 10

type workload struct {
	name    string
	request func(random *rand.Rand) string
	// want must be in every reply, or the run fails.
	want string
	// leastShare is the target, as a share of the bare server's rate.
	leastShare float64
}

func main() {
	flag.Parse()
	run := measureAll
	if *bare {
		run = serveBare
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func measureAll() error {
	folder, err := os.MkdirTemp(*parent, "savestone-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	binary, data := filepath.Join(folder, "savestone.exe"), filepath.Join(folder, "data")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/savestone/savestone/cmd/savestone").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	log.Printf("storing %d players, each with a key and a score", *entries)
	if err := seed(context.Background(), data); err != nil {
		return err
	}
	baseline, err := startServer(os.Args[0], "-bare")
	if err != nil {
		return err
	}
	defer baseline.stop()
	savestone, err := startServer(binary, "serve", "--data", data, "--listen", "127.0.0.1:0", "--no-rate-limit")
	if err != nil {
		return err
	}
	defer savestone.stop()
	return compare(baseline.address, savestone.address)
}

func compare(baseline, savestone string) error {
	all := workloads()
	loading, err := measure(savestone, all[0], 1, 0)
	if err != nil {
		return err
	}
	fmt.Printf("The first read, which loads the board, took %v.\n\n", loading.percentile(50).Round(time.Millisecond))
	fmt.Println("| Workload | Requests/s | Share of bare | p50 | p99 |\n|---|--:|--:|--:|--:|")
	all = append([]workload{{name: "Bare net/http", request: all[0].request, want: `"ok"`}}, all...)
	runs := make([]measurement, len(all))
	// Taking turns gives every workload the same share of a shared machine's good and bad moments.
	for range rounds {
		for i, w := range all {
			address := savestone
			if i == 0 {
				address = baseline
			}
			run, err := measure(address, w, *connections, *duration/rounds)
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			runs[i] = measurement{runs[i].elapsed + run.elapsed, append(runs[i].latencies, run.latencies...)}
		}
	}
	var missed error
	for i, w := range all {
		if runs[i].print(w.name, runs[0]); runs[i].rate() < w.leastShare*runs[0].rate() {
			missed = errors.Join(missed, fmt.Errorf("%s is under its target of %.0f%%", w.name, 100*w.leastShare))
		}
	}
	return missed
}

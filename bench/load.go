package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

type measurement struct {
	elapsed   time.Duration
	latencies []time.Duration
}

func (m measurement) rate() float64 { return float64(len(m.latencies)) / m.elapsed.Seconds() }

func (m measurement) percentile(p int) time.Duration {
	slices.Sort(m.latencies)
	return m.latencies[len(m.latencies)*p/100]
}

func (m measurement) print(name string, baseline measurement) {
	fmt.Printf("| %s | %.0f | %.0f%% | %.1f ms | %.1f ms |\n", name, m.rate(), 100*m.rate()/baseline.rate(),
		m.percentile(50).Seconds()*1000, m.percentile(99).Seconds()*1000)
}

// measure keeps each connection busy for a time, and for at least one request.
// It speaks HTTP by hand: net/http's client would take more of the shared
// processor than the bare server does, and flatter every share.
func measure(address string, w workload, connections int, length time.Duration) (measurement, error) {
	began := time.Now()
	latencies := make([][]time.Duration, connections)
	var clients errgroup.Group
	for i := range connections {
		clients.Go(func() error {
			connection, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer connection.Close()
			random, replies, want := rand.New(rand.NewPCG(uint64(i), rand.Uint64())), bufio.NewReaderSize(connection, 64<<10), []byte(w.want)
			for len(latencies[i]) == 0 || time.Since(began) < length {
				request, sent := w.request(random), time.Now()
				if _, err := io.WriteString(connection, request); err != nil {
					return err
				}
				if err := readReply(replies, want); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(sent))
			}
			return nil
		})
	}
	err := clients.Wait()
	return measurement{time.Since(began), slices.Concat(latencies...)}, err
}

func readReply(replies *bufio.Reader, want []byte) error {
	length := 0
	for {
		line, err := replies.ReadSlice('\n')
		if err != nil {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			break
		}
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, _ = strconv.Atoi(string(digits))
		}
	}
	body, err := replies.Peek(length)
	if err != nil {
		return err
	}
	if !bytes.Contains(body, want) {
		return fmt.Errorf("a reply lacks %s: %.300s", want, body)
	}
	_, err = replies.Discard(length)
	return err
}

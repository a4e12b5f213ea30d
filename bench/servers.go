package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// serveBare answers every request with 200 bytes of JSON.
func serveBare() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "url=http://%s\n", listener.Addr())
	body := []byte(`{"ok":"` + strings.Repeat("x", 191) + `"}`)
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}))
}

type server struct {
	process *exec.Cmd
	address string
}

var listeningAt = regexp.MustCompile(`url=http://(\S+)`)

func startServer(program string, args ...string) (server, error) {
	process := exec.Command(program, args...)
	log, err := process.StderrPipe()
	if err != nil {
		return server{}, err
	}
	if err := process.Start(); err != nil {
		return server{}, err
	}
	lines, last := bufio.NewScanner(log), ""
	for lines.Scan() {
		last = lines.Text()
		if match := listeningAt.FindStringSubmatch(last); match != nil {
			go func() { _, _ = io.Copy(os.Stderr, log) }()
			return server{process, match[1]}, nil
		}
	}
	return server{}, fmt.Errorf("%s ended with %w: %s", program, process.Wait(), last)
}

func (s server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// Package textfile reads the text files that people save: UTF-8, or UTF-16 with a byte order mark.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's text, and refuses a file of more than limit bytes.
// The text's parser reports bytes that are not UTF-8, since it knows the line.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(raw)) > limit {
		return nil, fmt.Errorf("%s is over the limit of %s for this kind of file", path, humanize.IBytes(uint64(limit)))
	}
	return io.ReadAll(Decode(bytes.NewReader(raw)))
}

// Decode is Read for a stream.
func Decode(raw io.Reader) io.Reader {
	return transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
}

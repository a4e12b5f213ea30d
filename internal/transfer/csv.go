package transfer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/savestone/savestone/internal/fault"
)

// sheet is a CSV file with a header row.
type sheet struct {
	name   string
	reader *csv.Reader
	// columns is the header in lower case.
	header, columns []string
}

// withLineFeeds is for Excel for Mac, which ends lines with a lone carriage return.
func withLineFeeds(text []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

func newSheet(name string, text []byte, separator rune) *sheet {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return &sheet{name: name, reader: reader}
}

// openSheet reads the header. Spreadsheets separate with commas, semicolons or
// tabs as their locale has it, so the one that gives the needed columns is used.
func openSheet(name string, text []byte, needed ...string) (*sheet, error) {
	text = withLineFeeds(text)
	var closest []string
	for _, separator := range ",;\t" {
		s := newSheet(name, text, separator)
		header, _, err := s.nextCells()
		if len(header) == 1 && strings.HasPrefix(header[0], "sep=") || len(header) == 2 && header[0] == "sep=" {
			header, _, err = s.nextCells()
		}
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s is empty; it needs a header row with the columns %s", name, strings.Join(needed, " and "))
		}
		s.header = header
		for _, column := range header {
			s.columns = append(s.columns, strings.ToLower(column))
		}
		if !slices.ContainsFunc(needed, func(column string) bool { return !slices.Contains(s.columns, column) }) {
			return s, s.checkColumnsAreSingle(needed)
		}
		if len(header) > len(closest) {
			closest = header
		}
	}
	return nil, fmt.Errorf("%s needs a first row that names the columns %s, and its first row is %s; save it as CSV in UTF-8, with that header",
		name, strings.Join(needed, " and "), fault.Quote(strings.Join(closest, ",")))
}

func (s *sheet) checkColumnsAreSingle(columns []string) error {
	for _, column := range columns {
		if slices.Contains(s.columns[slices.Index(s.columns, column)+1:], column) {
			return fmt.Errorf("%s has two columns named %q; rename the one that is not to be read", s.name, column)
		}
	}
	return nil
}

// nextCells returns the next row that is not blank, with its cells trimmed.
func (s *sheet) nextCells() (cells []string, line int, err error) {
	for !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		if cells, err = s.reader.Read(); err != nil {
			return nil, 0, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
	}
	line, _ = s.reader.FieldPos(0)
	return cells, line, nil
}

// row gives a cell by its column's name, and "" for a column that is absent.
type row func(column string) string

// each calls visit with every row, and lists the rows that are wrong or that visit refuses.
func (s *sheet) each(visit func(row) error) error {
	var found mistakes
	for {
		cells, line, err := s.nextCells()
		if errors.Is(err, io.EOF) {
			return errors.Join(found...)
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			line, err = syntax.StartLine, fmt.Errorf("%w; put a cell that has quotes in quotes, and double those inside it", syntax.Err)
		}
		if err == nil {
			err = s.visitCells(cells, visit)
		}
		if enough := found.add(s.name, line, err); enough != nil {
			return errors.Join(append(found, enough)...)
		}
	}
}

// mistakes collects the first few mistakes in a file.
type mistakes []error

// add notes err, if it is one, and returns an error once the list is full.
func (m *mistakes) add(fileName string, line int, err error) error {
	const mostListed = 20
	if len(*m) == mostListed {
		return errors.New("(there may be more)")
	}
	if err != nil {
		*m = append(*m, fmt.Errorf("%s, line %d: %w", fileName, line, err))
	}
	return nil
}

func (s *sheet) visitCells(cells []string, visit func(row) error) error {
	for i, cell := range cells {
		if !utf8.ValidString(cell) {
			return errors.New("the text is not UTF-8; save the file as CSV UTF-8")
		}
		if cell != "" && (i >= len(s.columns) || s.columns[i] == "" && i > 0) {
			return fmt.Errorf("cell %d is under no column; put a cell that has %q in quotes", i+1, s.reader.Comma)
		}
	}
	return visit(func(column string) string {
		if i := slices.Index(s.columns, column); i >= 0 && i < len(cells) {
			return cells[i]
		}
		return ""
	})
}

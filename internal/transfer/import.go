// Package transfer moves data in and out of Savestone as files.
package transfer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/names"
	"github.com/savestone/savestone/internal/number"
)

// MaxFileBytes is the size limit of a file to import.
const MaxFileBytes = 256 << 20

// Short transactions let a running server write in between.
const rowsPerCommit = 2000

// Report says what an import did.
type Report struct {
	Rows, Players int
	// Stored counts the rows that changed an entry.
	Stored int
}

// ImportCSV puts a file's names and scores on a board. It checks the whole file
// before it stores any of it, and importing a file again changes nothing.
func ImportCSV(ctx context.Context, boards *board.Service, g *game.Game, boardName, fileName string, text []byte, now time.Time) (Report, error) {
	family, err := g.FamilyOf(boardName)
	if err != nil {
		return Report{}, err
	}
	s, err := openSheet(fileName, text, "name", "score")
	if err != nil {
		return Report{}, err
	}
	var scores []board.Imported
	var sum int64
	totals, content := map[string]int64{}, sha256.New()
	err = s.each(func(cell row) error {
		name, err := names.Parse(cell("name"))
		if err != nil {
			return err
		}
		submission := board.Submission{Board: boardName, Score: cell("score"), Trusted: true, ID: strconv.Itoa(len(scores))}
		scores = append(scores, board.Imported{Reference: "name " + name.Text, Name: name.Text, Submission: submission})
		if err := checkSpreadsheetNumber(submission.Score, family); err != nil {
			return err
		}
		value, _ := number.Parse(submission.Score, family.Decimals)
		if len(scores) > 2 && value == sum && totalLabel.MatchString(name.Text) {
			return fmt.Errorf("%q has the sum of the rows above, so it looks like a spreadsheet's total and not a player; delete the row, or move it to the top", name.Text)
		}
		sum += value
		totals[name.Text] += value
		if total := totals[name.Text]; family.Keep == game.Sum && max(total, -total) > number.Limit(family.Decimals) {
			return fmt.Errorf("the total of %q %w", name.Text, number.ErrRange)
		}
		fmt.Fprintln(content, name.Text, value)
		return boards.Check(g, submission)
	})
	if err != nil {
		return Report{}, fmt.Errorf("nothing was imported:\n%w", err)
	}
	// A row's id is the same only when the same rows go into the same period.
	prefix := fmt.Sprintf("import %.8x %s ", content.Sum(nil), family.PeriodAt(now).ID)
	for i := range scores {
		scores[i].ID = prefix + scores[i].ID
	}
	report := Report{Players: len(totals)}
	for chunk := range slices.Chunk(scores, rowsPerCommit) {
		stored, err := boards.Import(ctx, g.ID, chunk)
		if err != nil {
			return report, fmt.Errorf("the import stopped after %d of %d rows, which the same file will not store twice: %w", report.Rows, len(scores), err)
		}
		report.Rows += len(chunk)
		report.Stored += stored
	}
	return report, nil
}

var (
	totalLabel      = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum):?$`)
	scientific      = regexp.MustCompile(`^-?\d\.(\d+)E\+(\d+)$`)
	dottedThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3})+$`)
)

// checkSpreadsheetNumber refuses text that is a number, but probably not the one that was meant.
func checkSpreadsheetNumber(text string, family *game.Family) error {
	if parts := scientific.FindStringSubmatch(text); parts != nil {
		if exponent, _ := strconv.Atoi(parts[2]); exponent > len(parts[1]) {
			return fmt.Errorf("the score %s looks rounded by a spreadsheet; format the column as plain numbers and save it again", text)
		}
	}
	if family.Decimals == 0 && dottedThousands.MatchString(text) {
		return errDottedThousands(text)
	}
	return nil
}

func errDottedThousands(text string) error {
	return fmt.Errorf("the point in %s could mark thousands or decimals; write thousands without it, or decimals with one more 0", text)
}

// Package rank is the ordered index that turns stored scores into competition ranks.
package rank

// Ladder is one board in one period.
type Ladder struct {
	ID            int64
	HighestIsBest bool
}

// Row is a player's entry on a ladder.
type Row struct {
	Player int64
	Score  int64
	// Seq breaks ties, lowest first. No two rows of a ladder share one.
	Seq int64
	// Note is carried for the caller and plays no part in the order.
	Note int64
}

// Ranked is a row with its rank (1, 2, 2, 4) and its position (1, 2, 3, 4).
type Ranked struct {
	Row
	Rank, Position int
}

// Standing is where one score stands on a ladder.
type Standing struct {
	Score             int64
	Rank, Tied, Total int
}

// Query chooses rows: Players if it is not nil, else those around the viewer
// if Around is set and the viewer has a row, else those from Offset on.
type Query struct {
	Viewer        int64
	Players       []int64
	Around        bool
	Offset, Limit int
}

// Page is the answer to a Query, as of one moment.
type Page struct {
	Total  int
	Rows   []Ranked
	Viewer *Ranked
}

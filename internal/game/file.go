package game

import (
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/number"
	"github.com/savestone/savestone/internal/tomlfile"
)

const (
	maxFamilies   = 1000
	maxDimensions = 6
	maxDecimals   = 9

	defaultGraceHours = 7 * 24
	maxGraceHours     = 10 * 366 * 24
	defaultMaxBoards  = 10_000
	maxMaxBoards      = 1_000_000

	defaultSaveBytes = 4 << 20
	maxSaveBytes     = 64 << 20
	defaultSaveSlots = 32
	maxSaveSlots     = 500
	// By default a player has room for this many saves of the largest size.
	savesPerQuota = 16
)

// Parse reads a game file. Its error lists every mistake, each with its line.
func Parse(fileName string, text []byte) (*Game, error) {
	file, err := tomlfile.Parse(fileName, text)
	if err != nil {
		return nil, err
	}
	g := &Game{ID: readWord(file, "id"), Families: map[string]*Family{}}
	g.Name = file.String("name", g.ID)
	g.Saves = readSaveLimits(file.Table("saves"))
	boards := file.Table("boards")
	if len(boards.Keys()) > maxFamilies {
		file.Fail("boards", "a game has at most %d [boards.NAME] tables; give similar boards one table with dimensions", maxFamilies)
		return nil, file.Err()
	}
	for _, name := range boards.Keys() {
		if !word.MatchString(name) {
			boards.Fail(name, "the board name %s must be %s", fault.Quote(name), wordRule)
		}
		g.Families[name] = readFamily(name, boards.Table(name))
	}
	file.RefuseUnknown()
	if err := file.Err(); err != nil {
		return nil, err
	}
	return g, nil
}

func readWord(table *tomlfile.Table, key string) string {
	text := table.String(key, "unread")
	if table.Value(key) == nil {
		table.Fail(key, `%s is missing; add %s = "..."`, key, key)
	} else if !word.MatchString(text) {
		table.Fail(key, "%s is %s; write %s", key, fault.Quote(text), wordRule)
	}
	return text
}

func readSaveLimits(table *tomlfile.Table) SaveLimits {
	limits := SaveLimits{
		MaxBytes: table.Int("max_bytes", defaultSaveBytes, 1, maxSaveBytes),
		MaxSlots: table.Int("max_slots", defaultSaveSlots, 1, maxSaveSlots),
	}
	limits.QuotaBytes = table.Int("quota_bytes", savesPerQuota*limits.MaxBytes, 1, number.MaxSafe)
	if least := 2 * limits.MaxBytes; limits.QuotaBytes < least {
		table.Fail("quota_bytes", "quota_bytes must hold both sides of a conflict: write %d (%s) or more, or lower max_bytes", least, humanize.IBytes(uint64(least)))
	}
	table.RefuseUnknown()
	return limits
}

func readFamily(name string, table *tomlfile.Table) *Family {
	f := &Family{
		Name:       name,
		Order:      Order(table.Choice("order", string(Descending), string(Ascending))),
		Keep:       Keep(table.Choice("keep", string(Best), string(Latest), string(Sum))),
		Decimals:   int(table.Int("decimals", 0, 0, maxDecimals)),
		Reset:      Reset(table.Choice("reset", string(Never), string(Daily), string(Weekly), string(Monthly))),
		Timezone:   readZone(table),
		GraceHours: table.Int("grace_hours", defaultGraceHours, 0, maxGraceHours),
		Dimensions: readDimensions(table),
		MaxBoards:  table.Int("max_boards", defaultMaxBoards, 1, maxMaxBoards),
	}
	f.MinScore = readBound(table, "min_score", f.Decimals)
	f.MaxScore = readBound(table, "max_score", f.Decimals)
	if f.MinScore != nil && f.MaxScore != nil && *f.MinScore > *f.MaxScore {
		table.Fail("max_score", "max_score is under min_score, so no score would be taken; swap them")
	}
	f.Scoring, f.HoldMargin = readScoring(table), readBound(table, "hold_margin", f.Decimals)
	if f.HoldMargin != nil && (*f.HoldMargin < 0 || f.Keep != Best) {
		table.Fail("hold_margin", `hold_margin must be 0 or more, on a board with keep = "best"`)
	}
	if f.Reset == Never && table.Value("reset") == nil && table.Value("timezone") != nil {
		table.Fail("timezone", "timezone has no effect on a board that never resets; add reset, or remove timezone")
	}
	if !f.IsOpen() && table.Value("max_boards") != nil {
		table.Fail("max_boards", "max_boards has no effect without an open dimension; remove it")
	}
	table.RefuseUnknown()
	return f
}

func readZone(table *tomlfile.Table) Zone {
	name := table.String("timezone", "UTC")
	location, err := time.LoadLocation(name)
	// "Local" would move the periods whenever the server moves.
	if err != nil || name == "" || name == "Local" {
		table.Fail("timezone", `timezone is %s; write an IANA name, such as "Europe/Paris"`, fault.Quote(name))
		location = time.UTC
	}
	return Zone{location}
}

func readBound(table *tomlfile.Table, key string, decimals int) *int64 {
	text, found := table.Number(key)
	if !found {
		return nil
	}
	bound, err := number.Parse(text, decimals)
	if err != nil {
		table.Fail(key, "%s %v on a board with %d decimals", key, err, decimals)
	}
	return &bound
}

func readDimensions(family *tomlfile.Table) []Dimension {
	tables := family.Tables("dimensions")
	if len(tables) > maxDimensions {
		family.Fail("dimensions", "a board has at most %d dimensions, and this has %d", maxDimensions, len(tables))
		return nil
	}
	var dimensions []Dimension
	for _, table := range tables {
		dimension := readDimension(table)
		if slices.ContainsFunc(dimensions, func(earlier Dimension) bool { return earlier.Name == dimension.Name }) {
			table.Fail("name", "two dimensions are named %q; rename one", dimension.Name)
		}
		dimensions = append(dimensions, dimension)
	}
	return dimensions
}

func readDimension(table *tomlfile.Table) Dimension {
	d := Dimension{Name: readWord(table, "name"), Values: table.Strings("values")}
	hasMin, hasMax, hasValues := table.Value("min") != nil, table.Value("max") != nil, table.Value("values") != nil
	switch {
	case hasValues && (hasMin || hasMax):
		table.Fail("values", "dimension %q has both values and a range; keep one", d.Name)
	case hasMin != hasMax:
		table.Fail("name", "dimension %q has half a range; give it both min and max", d.Name)
	case hasMin:
		d.Min = new(table.Int("min", 0, -number.MaxSafe, number.MaxSafe))
		d.Max = new(table.Int("max", *d.Min, *d.Min, number.MaxSafe))
	case hasValues && len(d.Values) == 0:
		table.Fail("values", "dimension %q has no values; list some, or remove values to allow any", d.Name)
	}
	for _, value := range d.Values {
		if !word.MatchString(value) {
			table.Fail("values", "the value %s must be %s", fault.Quote(value), wordRule)
		}
	}
	table.RefuseUnknown()
	return d
}

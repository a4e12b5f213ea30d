package game

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata" // small containers and Windows have no zone files

	"github.com/savestone/savestone/internal/fault"
)

// Reset says how often a board starts afresh.
type Reset string

// The values of Reset.
const (
	Never   Reset = "never"
	Daily   Reset = "daily"
	Weekly  Reset = "weekly"
	Monthly Reset = "monthly"
)

// Zone is a time zone that is stored by its IANA name.
type Zone struct{ *time.Location }

// MarshalText writes the zone's name.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText loads the zone with the given name.
func (z *Zone) UnmarshalText(name []byte) (err error) {
	z.Location, err = time.LoadLocation(string(name))
	return err
}

// Period is a stretch of time with a ranking of its own. A zero Start or End is unbounded.
type Period struct {
	// ID is like s1, 2026-03-14, 2026-W11 or 2026-03. A season started inside a
	// calendar period splits it, and the later part is like 2026-W11-s2.
	ID         string
	Start, End time.Time
}

// PeriodAt returns the period that holds a moment.
func (f *Family) PeriodAt(moment time.Time) Period {
	period := f.calendarPeriod(moment)
	season := 1
	for _, started := range f.Seasons {
		if started.After(moment) {
			if period.End.IsZero() || started.Before(period.End) {
				period.End = started
			}
			break
		}
		if started.After(period.Start) {
			period.Start = started
			season++
		}
	}
	if f.Reset == Never {
		period.ID = "s" + strconv.Itoa(season)
	} else if season > 1 {
		period.ID += "-s" + strconv.Itoa(season)
	}
	return period
}

// CheckOpen refuses a period that no longer takes late scores.
func (f *Family) CheckOpen(period Period, now time.Time) error {
	if period.End.IsZero() || now.Before(period.End.Add(time.Duration(f.GraceHours)*time.Hour)) {
		return nil
	}
	return fault.New(fault.PeriodClosed, "the score was achieved in period %s, which ended at %s and took late scores for %d hours; achieved_at is in Unix milliseconds",
		period.ID, period.End.UTC().Format(time.RFC3339), f.GraceHours)
}

var periodID = regexp.MustCompile(`^(?:(\d{4})-(?:W(\d\d)|(\d\d)(?:-(\d\d))?))?(?:-?s\d+)?$`)

// HasBegun reports whether id names one of the family's past or present periods.
func (f *Family) HasBegun(id string, now time.Time) bool {
	parts := periodID.FindStringSubmatch(id)
	if parts == nil {
		return false
	}
	part := func(i int) int {
		n, _ := strconv.Atoi(parts[i])
		return max(n, 1)
	}
	noon := time.Date(part(1), time.Month(part(3)), part(4), 12, 0, 0, 0, f.Timezone.Location)
	if f.Reset == Weekly {
		noon = noon.AddDate(0, 0, 3+7*(part(2)-1)) // 4 January is always in week 1
	}
	for _, start := range append([]time.Time{f.calendarPeriod(noon).Start}, f.Seasons...) {
		if !start.After(now) && f.PeriodAt(start).ID == id {
			return true
		}
	}
	return false
}

func (f *Family) calendarPeriod(moment time.Time) Period {
	if f.Reset == Never {
		return Period{}
	}
	local := moment.In(f.Timezone.Location)
	year, month, day := local.Date()
	switch f.Reset {
	case Daily:
		return Period{local.Format(time.DateOnly), f.dayStart(year, month, day), f.dayStart(year, month, day+1)}
	case Weekly:
		weekYear, week := local.ISOWeek()
		monday := day - (int(local.Weekday())+6)%7
		return Period{fmt.Sprintf("%04d-W%02d", weekYear, week), f.dayStart(year, month, monday), f.dayStart(year, month, monday+7)}
	default:
		return Period{local.Format("2006-01"), f.dayStart(year, month, 1), f.dayStart(year, month+1, 1)}
	}
}

// dayStart finds a day's first moment, also in zones whose clocks skip or repeat midnight.
func (f *Family) dayStart(year int, month time.Month, day int) time.Time {
	midnight := time.Date(year, month, day, 0, 0, 0, 0, f.Timezone.Location)
	zoneStart, zoneEnd := midnight.ZoneBounds()
	if midnight.Hour() > 12 {
		return zoneEnd
	}
	if before := midnight.Add(-time.Second); before.Day() == midnight.Day() && !zoneStart.IsZero() {
		return before.Add(time.Second - time.Duration(before.Hour()+1)*time.Hour)
	}
	return midnight
}

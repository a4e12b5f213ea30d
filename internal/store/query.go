package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// statements prepares each query once, on a pool or on one connection.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	prepared sync.Map
}

func (s *statements) get(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, found := s.prepared.Load(query); found {
		return known.(*sql.Stmt), nil
	}
	statement, err := s.on.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if known, raced := s.prepared.LoadOrStore(query, statement); raced {
		return known.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

func (s *statements) close() (err error) {
	for _, statement := range s.prepared.Range {
		err = errors.Join(err, statement.(*sql.Stmt).Close())
	}
	return err
}

// queries has every read, for the pool and for a transaction alike.
type queries struct {
	ctx        context.Context
	statements *statements
}

// result is a query's rows, or why there are none.
type result struct {
	rows *sql.Rows
	err  error
}

func (q queries) query(text string, args ...any) result {
	statement, err := q.statements.get(q.ctx, text)
	if err != nil {
		return result{err: err}
	}
	rows, err := statement.QueryContext(q.ctx, args...)
	return result{rows, err}
}

// into scans the first row, and leaves the targets alone if there is none.
func (r result) into(targets ...any) (found bool, err error) {
	err = r.each(func() error { found = true; return nil }, targets...)
	return found, err
}

// each scans every row into the targets and calls scanned after each.
func (r result) each(scanned func() error, targets ...any) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	for r.rows.Next() {
		if err := r.rows.Scan(targets...); err != nil {
			return err
		}
		if err := scanned(); err != nil {
			return err
		}
	}
	return r.rows.Err()
}

// scalar returns a query's one value, or the zero value if it has no row.
func scalar[T any](r result) (value T, err error) {
	_, err = r.into(&value)
	return value, err
}

// collect returns a value for each row. fields says where in it the columns go.
func collect[T any](r result, fields func(*T) []any) (values []T, err error) {
	var value T
	err = r.each(func() error { values = append(values, value); return nil }, fields(&value)...)
	return values, err
}

func column[T any](r result) ([]T, error) {
	return collect(r, func(value *T) []any { return []any{value} })
}

// nullIfZero stores a zero value as NULL.
func nullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

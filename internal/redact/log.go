package redact

import (
	"context"
	"log/slog"
)

// Logger returns a logger that cuts the credentials out of each message, text and error that it is given.
func Logger(logger *slog.Logger) *slog.Logger { return slog.New(handler{logger.Handler()}) }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, Credentials(record.Message), record.PC)
	for attr := range record.Attrs {
		clean.AddAttrs(cleanAttr(attr))
	}
	return h.Handler.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(cleanAttrs(attrs))}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }

func cleanAttrs(attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = cleanAttr(attr)
	}
	return clean
}

// cleanAttr leaves a value without credentials in its own type.
func cleanAttr(attr slog.Attr) slog.Attr {
	value := attr.Value.Resolve()
	if value.Kind() == slog.KindGroup {
		return slog.GroupAttrs(attr.Key, cleanAttrs(value.Group())...)
	}
	text := value.String()
	if clean := Credentials(text); clean != text {
		return slog.String(attr.Key, clean)
	}
	return attr
}

package python

import "github.com/montemesh/montemesh/internal/python/syntax"

// A Kind says how a model's function is run.
type Kind uint8

// The kinds of function.
const (
	SampleKind Kind = iota
	StudyKind       // its first parameter is named run
	ChainKind       // it yields
)

// Functions returns the kind of each function at the top level of a file, or nil if it does not parse.
func Functions(text string) map[string]Kind {
	file, err := syntax.Parse(text)
	if err != nil {
		return nil
	}
	kinds := map[string]Kind{}
	for _, s := range file.Body {
		if def, ok := s.(*syntax.Def); ok {
			kinds[def.Function.Name] = kindOfFunction(def.Function)
		}
	}
	return kinds
}

func kindOfFunction(f *syntax.Function) Kind {
	if len(f.Params) > 0 && f.Params[0].Name == "run" {
		return StudyKind
	}
	if f.Yields {
		return ChainKind
	}
	return SampleKind
}

package job

import (
	"fmt"
	"regexp"
)

// A Package is one that an interpreter must have.
type Package struct {
	Name string
	// Version, unless it is "", is the least that will do, or if Exact the start of the only one.
	Version string
	Exact   bool
}

// ParsePackage reads one of [Program.Packages]: scipy, scipy>=1.11 or scipy==1.11.
func ParsePackage(text string) (Package, error) {
	match := regexp.MustCompile(`^ *(\w[\w.-]{0,99}) *(?:([>=]=) *(\d[\d.-]{0,39}) *)?$`).FindStringSubmatch(text)
	if match == nil {
		return Package{}, fmt.Errorf("%.60q is not a package like scipy, scipy>=1.11 or scipy==1.11", text)
	}
	return Package{Name: match[1], Version: match[3], Exact: match[2] == "=="}, nil
}

func (p Package) String() string {
	switch {
	case p.Version == "":
		return p.Name
	case p.Exact:
		return p.Name + "==" + p.Version
	}
	return p.Name + ">=" + p.Version
}

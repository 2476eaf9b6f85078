package api

// Paging is embedded in the request for a list.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"200" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// Page is embedded in the response with a list.
type Page struct {
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

type listRequest struct {
	OnBehalf
	Paging
}

func badCursor() error {
	return invalid("query.cursor", "not a cursor of this list: pass the next_cursor of the page before, unchanged")
}

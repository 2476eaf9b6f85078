package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestCheckRenders(t *testing.T) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<title>Fan</title><meta id=p property="product:price:amount">
			<meta property="product:price:currency" content="EUR"><script>p.content = 37 / 2</script>`)
	}))
	defer shop.Close()
	command := checkCommand{Page: shop.URL + "/fan", Render: true, JSON: true, Config: fileToCheck(t, []byte("fetch: {allow_private: true}"))}
	var out strings.Builder
	if err := command.run(t.Context(), &out); err != nil || !strings.Contains(out.String(), `"price":18.50`) {
		t.Errorf("got %s, %v", out.String(), err)
	}

	command.Page = fileToCheck(t, []byte(checkedPage))
	if err := command.run(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "--render") {
		t.Errorf("rendering a file gave %v", err)
	}
}

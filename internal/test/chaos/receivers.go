package chaos

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/emersion/go-smtp"

	"github.com/pricetide/pricetide/internal/test/smtptest"
)

// failOneIn is how rare each of a flaky receiver's faults is.
const failOneIn = 20

// A user's number is in the path of their webhook, or in their address.
const (
	webhookPath  = "/user/%d"
	emailAddress = "user-%d@example.com"
)

// emailHeadline finds the price of each notification in an email.
var emailHeadline = regexp.MustCompile(`(?m)(?: dropped from \S+ to| is now) \$([\d,]+\.\d\d)\.\r?$`)

func (w *world) recordReceipt(r receipt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.receipts = append(w.receipts, r)
	w.resolved[r.drop] = true
}

// shouldFail reports whether a receiver is to fail this time.
func (w *world) shouldFail() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flaky.Load() && w.random.IntN(failOneIn) == 0
}

// receiveWebhook refuses some messages, so that they must come again. A refused one is no receipt:
// before its retry, pricetide may rightly withdraw a part of it and send the rest under a new id.
func (w *world) receiveWebhook(response http.ResponseWriter, request *http.Request) {
	var owner int
	if _, err := fmt.Sscanf(request.URL.Path, webhookPath, &owner); err != nil {
		http.NotFound(response, request)
		return
	}
	var body struct {
		Notifications []struct {
			ID    string   `json:"id"`
			Price *float64 `json:"price"`
		} `json:"notifications"`
	}
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		response.WriteHeader(http.StatusServiceUnavailable) // A fault cut it off.
		return
	}
	if w.shouldFail() {
		response.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	for _, n := range body.Notifications {
		if n.Price != nil { // A notice to the admin has none.
			w.recordReceipt(receipt{drop{owner, centsOf(*n.Price)}, n.ID, request.Header.Get("Webhook-Id")})
		}
	}
}

// mailSession is one connection to the mail server.
type mailSession struct {
	world *world
	conn  *smtp.Conn
	owner int
}

func (w *world) newMailSession(conn *smtp.Conn) (smtp.Session, error) {
	return &mailSession{world: w, conn: conn}, nil
}

func (*mailSession) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailSession) Reset()                               {}
func (*mailSession) Logout() error                        { return nil }

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	_, err := fmt.Sscanf(to, emailAddress, &s.owner)
	return err
}

// Data turns some emails away for now, so that they must come again.
// It keeps some others and hangs up without saying so, and those must not be sent again.
func (s *mailSession) Data(content io.Reader) error {
	mail, err := smtptest.Decode(content)
	if err != nil || s.world.shouldFail() {
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	}
	for _, headline := range emailHeadline.FindAllStringSubmatch(mail.Body, -1) {
		dollars, err := strconv.ParseFloat(strings.ReplaceAll(headline[1], ",", ""), 64)
		if err != nil {
			return err
		}
		s.world.recordReceipt(receipt{drop: drop{s.owner, centsOf(dollars)}, messageID: mail.Header.Get("Message-Id")})
	}
	if s.world.shouldFail() {
		return s.conn.Conn().Close()
	}
	return nil
}

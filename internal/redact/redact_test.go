package redact

import (
	"bytes"
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"
)

// In each message, «this» is what has to go.
var leaks = []string{
	`error parsing host: parse "amqp://app:«hunter2»": invalid port "«:hunter2»" after host`,
	`parse "amqp://«app:p@ss/word»@broker:port/": invalid port`,
	`parse "amqp://«app:hun/ter2»@broker:5672": invalid port "«:hun»" after host`,
	`parse "redis://«:100%sure»@cache:6379": invalid URL escape "«%su»"`,
	`parse "amqp://«app:two words@stump»": net/url: invalid userinfo`,
	`parse "my_app:«hunter2»": first path segment in URL cannot contain colon`,
	`rpc error: desc = "parse \"amqp://app:«hun\\\"ter2»\": invalid port \"«:hun\\\"ter2»\" after host"`,
	`failed to parse as URL (invalid port "«:hunter2»" after host)`,
	`dial tcp: address «app:hunter2»@redis.svc:6379: too many colons in address`,
	`dial tcp: lookup «hunter2»@redis.example.com: no such host`,
	`dial tcp: lookup tcp/«hunter2»: unknown port`,
	`cannot open «app:hunter 2»@tcp(db:3306)/shop: bad connection`,
	`cannot reach «app:hunter2»@db.example.com: timeout`,
	`cannot reach «scott/tiger»@db.svc:1521/orcl`,
	`strconv.Atoi: parsing "«hunter2»@redis": invalid syntax`,
	`default addr for network '«app:hunter2»' unknown`,
	"cannot parse `postgres://«app:two words/x»@db/shop?«a=b»`: unexpected spaces found in \"«two words»\"",
	"cannot parse `postgres://«app:one two/x y»@db`: unexpected spaces found in \"«x y»\"",
	`status: 401 Unauthorized, from: https://«app:hunter2»@broker/api/queues for bob@example.com`,
	`no route to mongodb://«app:my pass»@db.example.com for bob@example.com`,
	`tried amqp://«a:first1»@one:5672 and amqp://«b:second2»@two:5672`,
	`dial "amqp://«app:SECRET»@broker/?«token=SECRET»": unreachable`,
	`parse "amqp://«app:hunter2»": invalid port "«:hunter2»" after host` + "\n" +
		`dial tcp: address «app:hunter2»@redis.svc:6379: too many colons in address` + "\n" +
		`cannot parse "host=db password=«hunter2» sslmode=on": sslmode is invalid`,
	`cut short at amqp://app:«hunt»`,
	`{"url":"amqp:\/\/«app:hunter2»@broker"}`,
	`Get "http://prom/api?«query=up&token=abc»": refused`,
	`Get "https://«ghp_0123456789abcdefgh:x»@git/": token «ghp_0123456789abcdefgh» has expired`,
	`Get "http://«app:***@ssword#1»@prom:9090/": dial tcp: lookup «ssword»: no such host`,
	`error requesting metrics endpoint: /stats?«k=hunter2»: api returned 500`,
	`cannot parse host=db password=«abc» sslmode=off`,
	"cannot parse `host=db password=«two words»`: invalid dsn",
	`cannot parse host=db password='«it\'s; host=x»' dbname=shop`,
	`missing "=" after "«words»" in connection info string`,
	`Server=db;User Id=app;Password=«hun;ter2»;Database=shop`,
	`Driver={ODBC};PWD={«a}};b»};Server=db`,
	`Endpoint=sb://bus.example.net/;SharedAccessKeyName=root;SharedAccessKey=«a+b/c=»;EntityPath=orders`,
	`sasl.password=«hunter2»: authentication failed`,
	`DB_PASS=«hunter2»`,
	`api_key=«abc123» was rejected`,
	`body {"user":"app","password":"«hun\"ter2»","error":"denied"}`,
	`body "{\"client_secret\": \"«hunter2»\"}"`,
	`metadata {Host:db Password:«hunter2» Port:5432}`,
	`invalid password "«hunter2»" for app`,
	`password: «swordfish»`,
	`exec [probe --user app --password «swordfish» --db shop] failed`,
	`cannot run "login -api-key «'two words'»": exit status 1`,
	`apiKey «AbC123xyz» is invalid`,
	`Incorrect API key provided: «sk-4f9a0c». Find yours in the console`,
	`token «ghp_0123456789» has expired; renew «ghp_0123456789»`,
	`the password is «HUNTER», which is too short`,
	`client secret «Zx8~q.4» was refused`,
	`Authorization: «Bearer abc»: 401 Unauthorized`,
	`http.Header{"X-Api-Key":[]string{"«abc»"}}`,
	`X-Auth-Token: «abc» is unknown`,
	`sent Basic «YXBwOmh1bnRlcjI=» to prom`,
	`net/http: invalid header field value "«Bearer abc\n»" for key Authorization`,
	`cannot verify «eyJhbGciOiJIUzI1NiJ9.e30.c2ln»: expired`,
	`bad key -----BEGIN PRIVATE KEY-----«\nMIIE\n»-----END PRIVATE KEY-----`,
	`ERR unknown command 'hello', with args beginning with: «'3' 'auth' 'default' 'hunter2'»`,
	`amqp://«app:p%2Fss+w»@broker refused «p/ss+w», «p%2Fss%2Bw» and «YXBwOnAvc3Mrdw»==`,
	`amqp://«app:a»@broker: «a» was not accepted`,
}

func TestCredentialsAreCut(t *testing.T) {
	for _, marked := range leaks {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllLiteralString(marked, mark)
		if got := Credentials(text); got != want {
			t.Errorf("of   %s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

// Checks read names and numbers from some of these, and people need the others.
var harmless = []string{
	`bearer token=<empty> is required when bearer auth is enabled`,
	`pods "web-1" is forbidden: exceeded quota: compute, requested: pods=1,count/secrets=1, used: pods=2, limited: pods=2`,
	`pods by selector app=web,role=bypass are controlled by multiple HPAs: [shop/web shop/worker]`,
	`pods.custom.metrics.k8s.io "*" is forbidden: User "system:serviceaccount:kube-system:hpa" cannot get resource`,
	`User "oidc:bob@example.com" cannot list resource "pods"`,
	`failing or missing response from https://10.0.0.7:4443/apis/metrics.k8s.io/v1beta1: Get "https://[fd00::7]:4443/apis": EOF`,
	`unable to get external metric shop/s0-kafka/&LabelSelector{MatchLabels:map[string]string{scaledobject.keda.sh/name: web,},}: timeout`,
	`admission webhook "images.example.com" denied the request: registry:5000/app:1.2@sha256:0123456789abcdef is not signed`,
	`must set automountServiceAccountToken=false`,
	`secret "broker-login" not found`,
	`cannot read secret shop/broker-login-2`,
	`--password is required, and --token --help are not`,
	`the token has expired, and token file /var/run/secrets/token is empty`,
	`Token ID is missing, and the credentials (from IMDS) were refused`,
	`no token https://login.example.com/oauth2 would give`,
	`missing required parameter "password" in [authParams]` + "\n" + `missing required parameter "host"`,
	`failed to get token: context deadline exceeded`,
	`cannot fetch token: 401 Unauthorized`,
	`password authentication failed for user "app" (SQLSTATE 28P01)`,
	`Error 1045 (28000): Access denied for user 'app'@'10.0.0.1' (using password: YES)`,
	`metric:s0-pubsub: Get "https://monitoring:443/v3": keda@shop.iam.gserviceaccount.com lacks a permission`,
	`http://prom:9090 refuses serviceAccount:keda@shop.iam.gserviceaccount.com`,
	"failed to connect to `user=u database=d`: 10.0.0.1:5432 (10.0.0.1): dial tcp 10.0.0.1:5432: connect: connection refused",
	`parse "10.0.0.1:6379": first path segment in URL cannot contain colon`,
	`no server in mongodb://one:27017,two:27017/shop`,
	`default addr for network 'db:3306' unknown`,
	`Basic authentication is off. Is the operator running? Check it`,
	`invalid character '<' looking for beginning of value`,
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range harmless {
		if got := Credentials(text); got != text {
			t.Errorf("of  %s\ngot %s", text, got)
		}
	}
}

func TestLongTextIsQuick(t *testing.T) {
	for _, piece := range []string{"@", "a:b@c ", "a://", `a://b:`, `"a://`, "password=", `\`, `parse "`, "/?a=", "a:a@a:1 "} {
		started := time.Now()
		if got := Credentials(strings.Repeat(piece, 1<<16)); len(got) > 3*maxText {
			t.Errorf("%q gives %d bytes", piece, len(got))
		}
		t.Log(piece, time.Since(started))
		if took := time.Since(started); took > 10*time.Second {
			t.Errorf("%q takes %s", piece, took)
		}
	}
}

func TestLogger(t *testing.T) {
	const address = "https://app:hunter2@api:6443"
	var log bytes.Buffer
	logger := Logger(slog.New(slog.NewJSONHandler(&log, nil))).With("server", address).WithGroup("watch")
	logger.Info("Cannot reach "+address, "err", errors.New(address), slog.Group("proxy", "url", address), "tries", 3)
	if got := log.String(); strings.Count(got, "https://…@api:6443") != 4 || !strings.Contains(got, `"tries":3`) {
		t.Errorf("logged %s", got)
	}
}

func BenchmarkOrdinaryCondition(b *testing.B) {
	for b.Loop() {
		Credentials("the HPA was able to successfully calculate a replica count from cpu resource utilization (percentage of request)")
	}
}

package testbed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

const (
	certFile   = "tls.crt"
	keyFile    = "tls.key"
	tokensFile = "tokens.csv"
)

// keys are made anew for each cluster. One key pair serves every TLS port and signs tokens.
type keys struct {
	certPEM    []byte
	pair       tls.Certificate
	adminToken string
}

func (c *Cluster) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "testbed"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(48 * time.Hour),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	c.keys = keys{
		certPEM:    pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pair:       tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		adminToken: rand.Text(),
	}
	c.Kubeconfig = c.path("admin.kubeconfig")
	return errors.Join(
		os.WriteFile(c.path(certFile), c.keys.certPEM, 0o600),
		os.WriteFile(c.path(keyFile), keyPEM, 0o600),
		os.WriteFile(c.path(tokensFile), []byte(c.keys.adminToken+",admin,admin,system:masters\n"), 0o600),
		c.writeKubeconfig(c.Kubeconfig, c.keys.adminToken),
	)
}

func (c *Cluster) writeKubeconfig(path, token string) error {
	const name = "testbed"
	server := &clientcmdapi.Cluster{Server: "https://" + c.apiAddress, CertificateAuthorityData: c.keys.certPEM}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// ServeTLS serves handler on loopback until the cluster closes, as an admission
// webhook needs. CABundle verifies the server.
func (c *Cluster) ServeTLS(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{c.keys.pair}}
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a killed API server drops its connections
	server.StartTLS()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.servers = append(c.servers, server)
	return server
}

// CABundle is the PEM certificate of the API server and of ServeTLS.
func (c *Cluster) CABundle() []byte { return c.keys.certPEM }

package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

const (
	s3DialTimeout = 5 * time.Second
	// s3Silence is how long a store may leave a request, or a download, unanswered.
	s3Silence = 30 * time.Second
	// s3Attempts bounds one request's tries, which back off from 0.2 s; the next poll starts afresh.
	s3Attempts = 4
	// roleTimeout keeps a node that is not in a cloud from waiting for a role that it does not have.
	roleTimeout = 2 * time.Second
)

// s3Client is a connection, with what its error messages need.
type s3Client struct {
	*minio.Core
	transport *http.Transport
	// signer says where the credentials came from; "" is anonymous access.
	signer string
}

// connectS3 follows the AWS variables and files as the AWS CLI does, and TensorFlow's S3_ variables.
func connectS3() (*s3Client, error) {
	profile, err := readProfile()
	if err != nil {
		return nil, err
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), os.Getenv("S3_ENDPOINT"), profile["endpoint_url"])
	endpoint, err := parseEndpoint(cmp.Or(address, "s3.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	client := new(s3Client)
	if client.transport, err = newS3Transport(cmp.Or(os.Getenv("AWS_CA_BUNDLE"), profile["ca_bundle"])); err != nil {
		return nil, err
	}
	options := &minio.Options{Secure: endpoint.Scheme == "https", Transport: client.transport, MaxRetries: s3Attempts}
	if address != "" { // AWS itself is asked for each bucket's region
		options.Region = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"])
	}
	if profile["addressing_style"] == "virtual" {
		options.BucketLookup = minio.BucketLookupDNS
	}
	if options.Creds, client.signer, err = findCredentials(address == ""); err != nil {
		return nil, err
	}
	client.Core, err = minio.NewCore(endpoint.Host, options)
	return client, err
}

func parseEndpoint(address string) (*url.URL, error) {
	full := address
	if !strings.Contains(address, "://") {
		full = "https://" + address
		if os.Getenv("S3_USE_HTTPS") == "0" {
			full = "http://" + address
		}
	}
	endpoint, err := url.Parse(full)
	if err != nil || endpoint.Host == "" || strings.Trim(endpoint.Path, "/") != "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("the S3 endpoint %q is not of the form https://host:port", address)
	}
	return endpoint, nil
}

func newS3Transport(bundle string) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: s3DialTimeout}).DialContext,
		TLSHandshakeTimeout:   2 * s3DialTimeout,
		ResponseHeaderTimeout: s3Silence,
		IdleConnTimeout:       time.Minute,
		MaxIdleConnsPerHost:   16,
		DisableCompression:    true, // a .gz object must arrive as it is stored
	}
	if bundle == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(bundle)
	if err != nil {
		return nil, fmt.Errorf("the CA bundle cannot be read: %s", err.Error())
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("the CA bundle %s holds no PEM certificate", bundle)
	}
	return transport, nil
}

func profileName() string { return cmp.Or(os.Getenv("AWS_PROFILE"), "default") }

// readProfile returns the profile's settings in the AWS config file, those for S3 taking precedence.
func readProfile() (map[string]string, error) {
	home, _ := os.UserHomeDir()
	file := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config"))
	config, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, file)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %s", file, strings.TrimSpace(err.Error()))
	}
	section := config.Section("profile " + profileName())
	if len(section.Keys()) == 0 {
		section = config.Section(profileName())
	}
	settings := section.KeysHash()
	for _, holder := range []*ini.Section{section, config.Section("services " + settings["services"])} {
		for _, line := range holder.Key("s3").NestedValues() {
			name, value, _ := strings.Cut(line, "=")
			settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return settings, nil
}

func findCredentials(onAWS bool) (found *credentials.Credentials, signer string, err error) {
	if id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"); id != "" || secret != "" {
		if id == "" || secret == "" {
			return nil, "", errors.New("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set")
		}
		return credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")), "AWS_ACCESS_KEY_ID", nil
	}

	signer = fmt.Sprintf("the AWS profile %q", profileName())
	found = credentials.NewFileAWSCredentials("", profileName())
	value, err := found.GetWithContext(nil)
	absent := err != nil && (errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(err.Error(), "does not exist"))
	switch {
	case value.AccessKeyID != "":
		return found, signer, nil
	case absent && os.Getenv("AWS_PROFILE") != "":
		return nil, "", fmt.Errorf("%s, which AWS_PROFILE names, is not set up: %s", signer, err.Error())
	case err != nil && !absent:
		return nil, "", fmt.Errorf("%s gives no credentials: %s", signer, err.Error())
	}

	assigned := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"))
	if assigned != "" || onAWS && !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		found = credentials.New(&credentials.IAM{Client: &http.Client{Timeout: roleTimeout}})
		if _, err := found.GetWithContext(nil); err == nil {
			return found, "this machine's IAM role", nil
		} else if assigned != "" {
			return nil, "", fmt.Errorf("the IAM role gives no credentials: %s", err.Error())
		}
	}
	return credentials.NewStaticV4("", "", ""), "", nil
}

// s3Error is a store's refusal, in words for the user.
type s3Error struct {
	text string
	kind error
}

func (e *s3Error) Error() string { return e.text }
func (e *s3Error) Unwrap() error { return e.kind }

// explain leaves request ids and ports out, so that one cause stays one problem.
func (c *s3Client) explain(err error, bucket string) error {
	if err == nil {
		return nil
	}
	host, response := c.EndpointURL().Host, minio.ToErrorResponse(err)
	switch {
	case response.Code == minio.NoSuchBucket:
		return &s3Error{fmt.Sprintf("the bucket %q does not exist on %s", bucket, host), fs.ErrNotExist}
	case response.StatusCode == http.StatusNotFound:
		return errNoObject
	case strings.HasPrefix(response.Code, "ExpiredToken"): // what is loaded stays in view
		return fmt.Errorf("the credentials from %s have expired", c.signer)
	case response.StatusCode == http.StatusForbidden && c.signer == "":
		return &s3Error{host + " refused anonymous access, and no credentials were found in AWS_ACCESS_KEY_ID or ~/.aws", fs.ErrPermission}
	case response.StatusCode == http.StatusForbidden:
		return &s3Error{fmt.Sprintf("%s refused the credentials from %s (%s)", host, c.signer, response.Code), fs.ErrPermission}
	case response.Code != "":
		return fmt.Errorf("%s answered %s: %s", host, response.Code, strings.TrimSuffix(response.Message, "."))
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
		if network, ok := errors.AsType[*net.OpError](err); ok {
			err = network.Err
		}
		return fmt.Errorf("%s cannot be reached (%s)", host, err.Error())
	}
	return fmt.Errorf("%s: %s", host, err.Error())
}

var errNoObject = &s3Error{"nothing is stored under this name", fs.ErrNotExist}

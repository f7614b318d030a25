#include "server/net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

static FILE *open_pem(const char *flag, const char *path, sc_error *err) {
    FILE *file = fopen(path, "r");
    if (!file) sc_error_set(err, "cannot read %s %s: %s", flag, path, strerror(errno));
    return file;
}

static bool check_key(X509 *certificate, const char *path, sc_error *err) {
    FILE *file = open_pem("--tls-key", path, err);
    if (!file) return false;
    char no_password[] = "";
    EVP_PKEY *key = PEM_read_PrivateKey(file, NULL, NULL, no_password);
    fclose(file);
    if (!key) return sc_fail(err, "--tls-key %s holds no PEM private key, or one with a password", path);
    bool fits = X509_check_private_key(certificate, key) == 1;
    EVP_PKEY_free(key);
    return fits || sc_fail(err, "--tls-key %s is not the key of the certificate", path);
}

static bool check_files(const char *certificate_path, const char *key_path, sc_error *err) {
    if (!certificate_path || !key_path) return sc_fail(err, "--tls-cert and --tls-key go together");
    FILE *file = open_pem("--tls-cert", certificate_path, err);
    if (!file) return false;
    X509 *certificate = PEM_read_X509(file, NULL, NULL, NULL);
    fclose(file);
    if (!certificate) return sc_fail(err, "--tls-cert %s holds no PEM certificate", certificate_path);
    bool good = check_key(certificate, key_path, err);
    X509_free(certificate);
    return good;
}

/* OpenSSL may still refuse files that pass the checks, if the chain is truncated or a key is weak. */
static SSL_CTX *create_context(const char *certificate_path, const char *key_path, sc_error *err) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || SSL_CTX_use_certificate_chain_file(context, certificate_path) != 1 ||
        SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1) {
        const char *reason = ERR_reason_error_string(ERR_peek_error());
        sc_error_set(err, "OpenSSL refuses --tls-cert %s: %s", certificate_path,
                     reason ? reason : "it gives no reason");
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context,
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    return context;
}

SSL_CTX *sc_tls_load(const char *certificate_path, const char *key_path, sc_error *err) {
    ERR_clear_error();
    SSL_CTX *context =
        check_files(certificate_path, key_path, err) ? create_context(certificate_path, key_path, err) : NULL;
    ERR_clear_error();
    return context;
}

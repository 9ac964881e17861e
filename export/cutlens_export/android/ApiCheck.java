import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.codehaus.mojo.animal_sniffer.SignatureBuilder;
import org.codehaus.mojo.animal_sniffer.SignatureChecker;
import org.codehaus.mojo.animal_sniffer.logging.Logger;
import org.codehaus.mojo.animal_sniffer.logging.PrintWriterLogger;

/** Takes an API's signature file and a jar. Exits 1 if the jar refers to anything that neither has. */
public class ApiCheck {
    public static void main(String[] arguments) throws Exception {
        File jar = new File(arguments[1]);
        // The jar's classes join the signature instead of being ignored, or methods that they
        // inherit from Android would go unchecked.
        ByteArrayOutputStream known = new ByteArrayOutputStream();
        InputStream[] api = {new FileInputStream(arguments[0])};
        Logger silent = new PrintWriterLogger(new java.io.PrintStream(new ByteArrayOutputStream()));
        SignatureBuilder builder = new SignatureBuilder(api, known, silent);
        builder.process(jar);
        builder.close();

        InputStream signature = new ByteArrayInputStream(known.toByteArray());
        SignatureChecker checker = new SignatureChecker(signature, Set.of(), new PrintWriterLogger(System.out));
        checker.setSourcePath(List.of());
        checker.process(jar);
        System.exit(checker.isSignatureBroken() ? 1 : 0);
    }
}

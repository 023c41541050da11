import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.profiles.*;

/** Prints a line for each way in which a file's ontology is outside OWL 2 DL or OWL 2 RL. */
public class OwlProfiles {
    public static void main(String[] files) throws Exception {
        for (String name : files) {
            var file = new File(name);
            var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(file);
            for (OWLProfile profile : new OWLProfile[] {new OWL2DLProfile(), new OWL2RLProfile()}) {
                for (var violation : profile.checkOntology(ontology).getViolations()) {
                    System.out.println(file.getName() + "\t" + profile.getName() + "\t" + violation);
                }
            }
        }
    }
}

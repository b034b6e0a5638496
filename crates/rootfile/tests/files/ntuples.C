// Writes ntuples.root, with ROOT 6.40: root -l -b -q ntuples.C
// `columns.rs` knows each value from its entry and its place there.

#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>

const int kEntries = 40;

int Length(int entry) { return entry % 4; }
int Whole(int entry, int item = 0) { return (7 * entry + 3 * item) % 100; }
double Real(int entry, int item = 0) { return Whole(entry, item) - 49.75; }
std::string Text(int entry) { return std::string(entry == 9 ? 300 : Length(entry), 'a' + entry % 26); }

// Without compression, columns are not split.
void WriteFields(TFile &file, const char *name, int compression)
{
   using Type = ROOT::ENTupleColumnType;
   auto model = ROOT::RNTupleModel::Create();
   std::vector<std::function<void(int)>> setters;
   auto add = [&](const char *name, auto make, auto prepare) {
      using Value = decltype(make(0));
      auto field = std::make_unique<ROOT::RField<Value>>(name);
      prepare(*field);
      model->AddField(std::move(field));
      auto value = model->GetDefaultEntry().GetPtr<Value>(name);
      setters.push_back([=](int entry) { *value = make(entry); });
   };
   auto plain = [](auto &) {};
   auto real = [](int entry) { return float(Real(entry)); };
   auto list = [](int entry) {
      std::vector<float> list;
      for (int item = 0; item < Length(entry); item++)
         list.push_back(Real(entry, item));
      return list;
   };
   auto triple = [](int entry, int item = 0) {
      return std::array<double, 3>{Real(entry, 3 * item), Real(entry, 3 * item + 1), Real(entry, 3 * item + 2)};
   };
   add("flag", [](int entry) { return entry % 2 == 1; }, plain);
   add("i8", [](int entry) { return std::int8_t(-Whole(entry)); }, plain);
   add("i16", [](int entry) { return std::int16_t(-Whole(entry)); }, plain);
   add("i32", [](int entry) { return std::int32_t(-Whole(entry)); }, plain);
   add("i64", [](int entry) { return std::int64_t(-Whole(entry)); }, plain);
   add("u8", [](int entry) { return std::uint8_t(-1 - Whole(entry)); }, plain);
   add("u16", [](int entry) { return std::uint16_t(-1 - Whole(entry)); }, plain);
   add("u32", [](int entry) { return std::uint32_t(-1 - Whole(entry)); }, plain);
   add("u64", [](int entry) { return std::uint64_t(-1 - Whole(entry)); }, plain);
   add("f32", real, plain);
   add("f64", [](int entry) { return Real(entry); }, plain);
   add("half", real, [](auto &field) { field.SetHalfPrecision(); });
   add("cut", real, [](auto &field) { field.SetTruncated(19); });
   add("quantised", real, [](auto &field) { field.SetQuantized(13, {-64, 64}); });
   add("either", real, [](auto &field) { field.SetColumnRepresentatives({{Type::kReal32}, {Type::kReal16}}); });
   add("text", Text, plain);
   add("vector", list, plain);
   add("short_index", list, [](auto &field) { field.SetColumnRepresentatives({{Type::kSplitIndex32}}); });
   add("rvec", [=](int entry) { auto all = list(entry); return ROOT::RVec<float>(all.begin(), all.end()); }, plain);
   add("triple", triple, plain);
   add("triples", [=](int entry) {
      std::vector<std::array<double, 3>> triples;
      for (int item = 0; item < Length(entry); item++)
         triples.push_back(triple(entry, item));
      return triples;
   }, plain);
   add("pairs", [](int entry) {
      std::vector<std::pair<float, int>> pairs;
      for (int item = 0; item < Length(entry); item++)
         pairs.emplace_back(Real(entry, item), Whole(entry, item));
      return pairs;
   }, plain);
   add("present", [=](int entry) { return std::optional<float>(real(entry)); }, plain);
   add("absent", [](int) { return std::optional<float>(); }, plain);
   add("nested", [](int entry) { return std::vector<std::vector<int>>{{entry}}; }, plain);
   add("variant", [](int entry) { return std::variant<int, float>(entry); }, plain);
   model->AddProjectedField(std::make_unique<ROOT::RField<ROOT::RNTupleCardinality<std::uint32_t>>>("n"),
                            [](const std::string &) { return "vector"; });

   ROOT::RNTupleWriteOptions options;
   options.SetCompression(compression);
   options.SetInitialUnzippedPageSize(64);
   options.SetMaxUnzippedPageSize(compression == 0 ? 1024 : 96);
   auto writer = ROOT::RNTupleWriter::Append(std::move(model), name, file, options);
   std::shared_ptr<float> late;
   std::shared_ptr<std::vector<float>> lateList;
   for (int entry = 0; entry < kEntries; entry++) {
      if (entry == 25) {
         auto updater = writer->CreateModelUpdater();
         updater->BeginUpdate();
         late = updater->MakeField<float>("late");
         lateList = updater->MakeField<std::vector<float>>("late_list");
         updater->CommitUpdate();
      }
      if (late) {
         *late = real(entry);
         *lateList = list(entry);
      }
      for (auto &set : setters)
         set(entry);
      writer->Fill();
      if (entry == 4 || entry == 20)
         writer->CommitCluster(entry == 20);
      if (entry == 4) {
         auto &either = const_cast<ROOT::RFieldBase &>(writer->GetModel().GetConstField("either"));
         ROOT::Internal::RFieldRepresentationModifier::SetPrimaryColumnRepresentation(either, 1);
      }
   }
}

void ntuples()
{
   TFile file("ntuples.root", "RECREATE");
   WriteFields(file, "split", 505);
   WriteFields(file, "plain", 0);
}
